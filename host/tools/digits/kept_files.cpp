#include "host/tools/digits/kept_files.hpp"

#include <fmt/format.h>

#include "host/os/signals.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr const char* copies_at_start = "start";
constexpr const char* copies_of_results = "results";

/// Writes in place, so that hard links stay. The copy gets the original's time.
void copy_with_time(const std::filesystem::path& from, const std::filesystem::path& to) {
  copy_file(from, to, std::filesystem::copy_options::overwrite_existing);
  std::error_code error;  // Only its owner may set a file's time.
  last_write_time(to, last_write_time(from), error);
}

}  // namespace

KeptFiles::KeptFiles(const std::vector<std::string>& paths) try {
  for (const std::string& path : paths) {
    if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))
      throw InputError(fmt::format("--file takes a regular file, and '{}' is none", path));
    paths_.push_back(absolute(link_chain(path).back()));
    stamps_.push_back(stamp_of(paths_.back()));
  }
  const os::EndingSignalsHeld held;
  folder_ = os::make_unique_folder(absolute(std::filesystem::temp_directory_path() / "clprec-"));
  guardian_.emplace([this] { restore_at_end(); });
  copy_into(copies_at_start);
} catch (const std::system_error& error) {
  throw InputError(fmt::format("cannot keep a copy of the program's files: {}", error.what()));
}

KeptFiles::Stamp KeptFiles::stamp_of(const std::filesystem::path& path) {
  std::error_code error;
  const std::pair stamp(last_write_time(path, error), file_size(path, error));
  return error ? Stamp() : stamp;
}

void KeptFiles::copy_into(const char* name) const try {
  // The folder gets its name only once it is whole.
  const std::filesystem::path unfinished = folder_ / "unfinished";
  create_directory(unfinished);
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (stamp_of(paths_[i])) copy_with_time(paths_[i], unfinished / std::to_string(i));
  }
  rename(unfinished, folder_ / name);
} catch (const std::system_error& error) {
  release();
  throw InputError(fmt::format("cannot keep a copy of the program's files: {}", error.what()));
}

void KeptFiles::restore(std::size_t index, const char* name) const {
  const std::filesystem::path copy = folder_ / name / std::to_string(index);
  if (stamp_of(copy) == stamp_of(paths_[index])) return;
  if (!exists(copy)) return void(remove(paths_[index]));
  create_directories(paths_[index].parent_path());
  copy_with_time(copy, paths_[index]);
}

void KeptFiles::restore_at_end() const {
  std::error_code error;
  const char* name =
      exists(folder_ / copies_of_results, error) ? copies_of_results : copies_at_start;
  bool is_restored = true;
  for (std::size_t i = 0; i < paths_.size() && exists(folder_ / copies_at_start, error); ++i) {
    try {
      restore(i, name);
    } catch (const std::system_error& failure) {
      is_restored = false;
      const std::string text = fmt::format("clprec: cannot restore the file: {}", failure.what());
      std::fputs(indented(text, "").c_str(), stderr);
    }
  }
  if (is_restored) remove_all(folder_, error);
}

void KeptFiles::reset() try {
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    restore(i, copies_at_start);
    stamps_[i] = stamp_of(paths_[i]);
  }
} catch (const std::system_error& error) {
  throw InputError(fmt::format("cannot reset the program's files: {}", error.what()));
}

bool KeptFiles::was_written(std::size_t index) const {
  const Stamp now = stamp_of(paths_.at(index));
  return now && now != stamps_[index];
}

void KeptFiles::keep_results() { copy_into(copies_of_results); }

void KeptFiles::release() const {
  std::error_code error;
  rename(folder_ / copies_at_start, folder_ / "released", error);
}

}  // namespace clprec
