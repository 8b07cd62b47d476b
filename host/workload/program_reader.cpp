#include "host/workload/program_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/os/file.hpp"
#include "host/os/system.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/text_file.hpp"
#include "host/trace/file.hpp"
#include "host/workload/included_copies.hpp"

namespace clprec {
namespace {

/// Keeps an output from overwriting a kernel's source file. A trace has the source's text but not
/// its file name, so the outputs are compared by content.
void guard_source_file(const std::string& source) {
  for (const std::string& path : guarded_outputs()) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || size == 0 || size > source.size()) continue;
    const std::string text = os::first_bytes(path, size);
    if (!trimmed(text).empty() && source.find(text) != std::string::npos)
      guard_input(path, "the source of one of the program's kernels");
  }
}

/// The top of the Git work tree that holds a folder. Empty if there is none.
std::filesystem::path work_tree_of(std::filesystem::path folder) {
  std::error_code error;
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (exists(folder / ".git", error)) return folder;
  }
  return {};
}

/// The files and folders in which the sources are looked for, the likeliest first.
std::vector<std::filesystem::path> places_of_sources(const std::vector<step::Program>& programs,
                                                     const std::vector<std::string>& command) {
  std::vector<std::filesystem::path> places(command.begin(), command.end());
  for (const step::Program& program : programs) {
    places.emplace_back(program.working_folder);
    for (const ProgramUnit& unit : program.units) {
      for (const std::filesystem::path& folder : parse_build_options(unit.options).folders)
        places.push_back(original_path(program, folder));
    }
  }
  const std::vector<std::string> installed = os::path_folders();
  for (const std::filesystem::path word : command) {
    std::error_code error;
    if (is_regular_file(word, error) &&
        std::count(installed.begin(), installed.end(), word.parent_path()) == 0)
      places.push_back(word.parent_path());
  }
  places.insert(places.end(), {".", work_tree_of(std::filesystem::current_path())});
  return places;
}

std::size_t longest_source_of(const std::vector<step::Program>& programs) {
  std::size_t longest = 0;
  for (const step::Program& program : programs) {
    for (const ProgramUnit& unit : program.units) longest = std::max(longest, unit.text.size());
  }
  return longest;
}

/// The one file that has all of a text's code in the same lines. Empty if there is none.
std::string same_file(std::string_view text, const std::vector<Origin>& origins) {
  std::string file;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (trimmed(take_line(text)).empty()) continue;
    if (file.empty()) file = origins[i].line.file;
    if (!origins[i].is_copy || origins[i].line != SourceLine{file, i + 1}) return "";
  }
  return file;
}

/// Empties the #line directives, so that lines keep the numbers by which they have their origins.
/// Without any origin, those that name a file stay, since they are the best that is known.
std::string without_line_directives(std::string_view text, const std::vector<Origin>& origins) {
  const bool has_origin = std::any_of(origins.begin(), origins.end(),
                                      [](const Origin& one) { return !one.line.file.empty(); });
  std::string kept;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const std::string_view place = after_directive(line, "line");
    const bool stays = place.empty() || (!has_origin && place.find('"') != std::string_view::npos);
    kept.append(stays ? line : "").append("\n");
  }
  return kept;
}

/// The units' texts one after another, with all their flags and the latest of their languages.
UserSource whole_program(const std::vector<UserSource>& units) {
  UserSource whole{"the linked program", ""};
  std::vector<std::string>& flags = whole.options.flags;
  std::string standard;
  for (const UserSource& unit : units) {
    whole.text += unit.text;
    whole.origins.insert(unit.origins.begin(), unit.origins.end());
    flags.insert(flags.end(), unit.options.flags.begin(), unit.options.flags.end());
    standard = std::max(standard, unit.options.standard());
  }
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-cl-std="); });
  if (!standard.empty()) flags.push_back("-cl-std=CL" + standard);
  return whole;
}

}  // namespace

ProgramReader::ProgramReader(const std::vector<step::Program>& programs,
                             const std::vector<std::string>& command, const TemporaryFolder& folder,
                             Workload& workload)
    // A file with CRLF is up to twice as long as the text that a program reads from it.
    : finder_(nearby_files(places_of_sources(programs, command), 2 * longest_source_of(programs))),
      folder_(folder),
      workload_(workload) {
  workload.file_prefix = std::filesystem::absolute(folder.path).lexically_normal();
}

void ProgramReader::add(const step::Program& step, const std::vector<std::string>& kernels) {
  const IncludedCopies copies(step, folder_, workload_);
  WorkProgram program;
  for (const ProgramUnit& unit : step.units) {
    guard_source_file(unit.text);
    UserSource source = copies.source_of(unit);
    program.units.push_back({source.text, source.options.for_driver()});
    name_source(unit.text, kernels, source);
    for (const auto& [name, text] : step.included_files) {
      if (name.starts_with(given_headers_folder))
        source.origins[copies.copy_of(name)] = finder_.origins_of(text);
    }
    program.unit_sources.push_back(std::move(source));
  }
  program.source = step.units.size() == 1 ? std::exchange(program.unit_sources, {})[0]
                                          : whole_program(program.unit_sources);
  workload_.programs.push_back(std::move(program));
  workload_.files.insert(finder_.used.begin(), finder_.used.end());
  workload_.twin_files = finder_.twins;
}

void ProgramReader::name_source(const std::string& recorded,
                                const std::vector<std::string>& kernels, UserSource& source) {
  const std::vector<Origin> origins = finder_.origins_of(recorded);
  source.text = without_line_directives(source.text, origins);
  source.path = same_file(recorded, origins);
  if (source.path.empty()) {
    const std::string name =
        kernels.empty() ? "program" : kernels[0] + (kernels.size() > 1 ? " etc." : "");
    const int count = ++generated_[name];
    source.path =
        fmt::format("{} (generated{})", name, count == 1 ? "" : fmt::format(" {}", count));
    workload_.files[source.path] = recorded;
  }
  source.origins[source.path] = origins;
}

std::vector<std::vector<std::string>> launched_kernels(const std::vector<Step>& steps,
                                                       std::size_t programs) {
  std::vector<std::vector<std::string>> kernels(programs);
  for (const Step& step : steps) {
    const auto* launch = step.as<step::Launch>();
    if (launch == nullptr) continue;
    std::vector<std::string>& names = kernels[launch->program];
    if (std::count(names.begin(), names.end(), launch->kernel) == 0)
      names.push_back(launch->kernel);
  }
  return kernels;
}

}  // namespace clprec
