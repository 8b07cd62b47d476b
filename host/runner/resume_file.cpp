#include "host/runner/resume_file.hpp"

#include <filesystem>
#include <utility>

#include "host/model/json.hpp"
#include "host/report/load.hpp"
#include "host/report/merge.hpp"
#include "host/support/gzip.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view resume_suffix = ".resume";
/// A crash of the machine, unlike one of clprec, can lose this much.
constexpr double seconds_between_syncs = 5;

void tell(const std::string& text) { std::fputs(indented(text, "").c_str(), stderr); }

std::string how_to_go_on(const std::string& path) {
  return fmt::format("The finished cases are kept. To go on, run the same command with --resume {}",
                     shell_word(path));
}

bool is_file_or_absent(const std::string& path) {
  std::error_code error;
  return path != "-" && !path.starts_with("/dev/std") && !path.starts_with("/dev/fd/") &&
         (!fs::exists(path, error) || fs::is_regular_file(path, error));
}

/// Such a file holds no case yet.
bool is_unbegun(std::string_view text) {
  return !text.contains('\n') && (text.starts_with(resume_start) || resume_start.starts_with(text));
}

std::string text_of_file(const std::string& path) {
  std::error_code error;
  return fs::exists(path, error)
             ? about_file(path, [&] { return read_unpacked_text(path, largest_saved_run); })
             : "";
}

}  // namespace

std::string resume_file_beside(const std::string& json_file) {
  return json_file + std::string(resume_suffix);
}

ResumeFile::ResumeFile(const std::optional<std::string>& resume,
                       const std::optional<std::string>& json, const Run& run)
    : kept_(run), content_(resume_header(run)) {
  if (resume) {
    resume_from(*resume, json, run);
  } else if (json && is_file_or_absent(*json)) {
    start_beside(*json);
  }
  if (!file_) open_temporary();
  if (!removable_.empty() && !holds_cases_) on_signal_.emplace(path_);
  save();
}

ResumeFile::~ResumeFile() {
  if (!holds_cases_) discard();
}

std::string ResumeFile::open_locked(const std::string& path) try {
  os::File file(path, os::File::Mode::create);
  if (!file.lock(false)) return "another run is using it";
  file_ = std::move(file);
  path_ = path;
  return "";
} catch (const std::system_error& error) {
  return error.what();
}

bool ResumeFile::open_temporary() {
  std::string path;
  os::File file;
  try {
    path = fs::temp_directory_path() / ("clprec-XXXXXX" + std::string(resume_suffix));
    file = os::File::unique(path);
    file.write_at(0, content_);
  } catch (const std::system_error&) {
    std::error_code error;
    if (file) fs::remove(path, error);
    return false;
  }
  file_ = std::move(file);
  written_ = content_.size();
  removable_.push_back(path_ = path);
  return true;
}

/// A run's JSON is never appended to, so it stands for the resume file beside it.
void ResumeFile::resume_from(const std::string& resume, const std::optional<std::string>& json,
                             const Run& run) {
  if (resume.empty() || !is_file_or_absent(resume))
    throw InputError(fmt::format("--resume takes a regular file, not '{}'", resume));
  const std::string named = text_of_file(resume);
  const bool is_run = !named.starts_with(resume_start) && !is_unbegun(named);
  std::error_code error;
  const std::string beside = resume_file_beside(resume);
  const bool is_json = json && fs::weakly_canonical(fs::absolute(*json), error) ==
                                   fs::weakly_canonical(fs::absolute(resume), error);
  if (is_json && !is_run && !named.empty())
    throw InputError(fmt::format("'{}' is a resume file; give --json another", resume));
  const std::string path =
      is_run || is_json || (named.empty() && fs::exists(beside, error)) ? beside : resume;
  std::string text = path == resume ? named : text_of_file(path);
  if (!is_unbegun(text)) {
    if (!text.starts_with(resume_start)) throw InputError(path + ": it is not a resume file");
    keep(about_file(path, [&] { return parse_run(text); }), path, run);
    content_ = text.substr(0, text.rfind('\n') + 1);
    // Only the size on disk tells whether an editor has changed the encoding.
    written_ = fs::file_size(path, error) == text.size() ? content_.size() : 0;
  } else if (is_run) {
    keep(about_file(resume, [&] { return parse_run(named); }), resume, run);
    for (std::size_t d = 0; d < kept_.devices.size(); ++d)
      content_ += resume_line(d, kept_.seconds, kept_.devices[d]);
  }
  if (const std::string failure = open_locked(path); !failure.empty())
    throw InputError(fmt::format("cannot write '{}': {}", path, failure));
  // Without a JSON file to take its place, it is the only copy of the results.
  if (json && is_file_or_absent(*json) && (path == beside || path == resume_file_beside(*json)))
    removable_.push_back(path);
}

void ResumeFile::keep(Run earlier, const std::string& path, const Run& run) {
  std::string problem =
      earlier.shard == run.shard ? mismatch(earlier, run) : "it was made with another --shard";
  if (!problem.empty())
    throw InputError(
        fmt::format("cannot resume {}: {}. To start anew, name another file", path, problem));
  const auto is_unchecked = [&](const char* name) {
    return run.setup.contains(name) &&
           (earlier.unrecorded.contains(name) || run.setup.at(name) == unknown_includes);
  };
  const bool keeps_none = is_unchecked("includes") || is_unchecked("environment");
  if (keeps_none)
    tell(
        fmt::format("Every case of {} runs again, since it is unknown whether the included files "
                    "and the driver's environment variables are the same.",
                    path));
  kept_ = std::move(earlier);
  for (DeviceResult& device : kept_.devices) {
    std::erase_if(device.results, [&](const CaseResult& c) {
      return keeps_none || c.status == Status::error || c.since_saved.must_run_again;
    });
    holds_cases_ = holds_cases_ || !device.results.empty();
  }
}

void ResumeFile::start_beside(const std::string& json) {
  const std::string path = resume_file_beside(json);
  if (!is_file_or_absent(path) || !open_locked(path).empty()) return;
  std::error_code error;
  if (fs::file_size(path, error) != 0) {
    std::string aside;
    for (int n = 1; aside.empty() || fs::exists(aside, error); ++n)
      aside = fmt::format("{}.{}", path, n);
    fs::rename(path, aside, error);
    file_ = {};
    if (error || !open_locked(path).empty()) return;
    tell(fmt::format("Starting anew. The cases of an unfinished run are now in {}, for --resume.",
                     aside));
  }
  removable_.push_back(path);
}

std::string ResumeFile::write_out() try {
  file_.write_at(written_, std::string_view(content_).substr(written_));
  written_ = content_.size();
  file_.resize(written_);  // This drops the rest of a line that an earlier attempt left unfinished.
  if (clock_.seconds() < last_sync_ + seconds_between_syncs) return "";
  last_sync_ = clock_.seconds();
  file_.flush_to_disk();
  return "";
} catch (const std::system_error& error) {
  return error.what();
}

void ResumeFile::save() {
  const std::string before = path_;
  if (const std::string failure = file_ ? write_out() : "";
      !failure.empty() && !std::exchange(warned_, true)) {
    tell(fmt::format("Cannot write '{}': {}. The run goes on, {}.", before, failure,
                     open_temporary() ? "and keeps its cases in " + path_
                                      : "but a kill would lose the cases from here on"));
  }
  if (holds_cases_ && file_ && std::exchange(announced_path_, path_) != path_)
    on_signal_.emplace("", "\n" + indented(how_to_go_on(path_), ""));
}

void ResumeFile::add(std::size_t device, const DeviceResult& added) {
  DeviceResult lasting = added;
  std::erase_if(lasting.results, [](const CaseResult& c) { return c.status == Status::error; });
  if (lasting.results.empty() && lasting.incidents.empty()) return;
  const std::string line =
      resume_line(device, to_microseconds(kept_.seconds + clock_.seconds()), lasting);
  const std::lock_guard lock(mutex_);
  content_ += line;
  const bool judged = !lasting.results.empty() && lasting.results[0].status != Status::skip;
  if (judged && !std::exchange(holds_cases_, true)) on_signal_.reset();
  save();
}

void ResumeFile::discard() {
  on_signal_.reset();
  std::error_code error;
  for (const std::string& path : std::exchange(removable_, {})) fs::remove(path, error);
}

std::string ResumeFile::conclude(bool saved) {
  if (saved || !holds_cases_) {
    discard();
    return "";
  }
  const bool whole = (file_ && write_out().empty()) || open_temporary();
  if (!file_) return "";
  return how_to_go_on(path_) +
         (whole ? "" : "\nThere was no room for the last of them, which will run again.");
}

}  // namespace clprec
