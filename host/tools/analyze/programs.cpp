#include "host/tools/analyze/programs.hpp"

#include <fmt/format.h>

#include "host/os/file.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/text_file.hpp"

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

WorkProgram work_program(const step::Program& step, std::size_t number,
                         const TemporaryFolder& files) {
  namespace fs = std::filesystem;
  // Each path is normalised from the root, so that ".." in a trace cannot lead out of the temporary
  // folder.
  const auto inside = [&](const fs::path& path) {
    return (fs::path("/") / step.working_folder / path).lexically_normal().relative_path();
  };
  for (const auto& [name, text] : step.included_files) {
    guard_input("/" / inside(name), "a file that the program's kernels include");
    files.write(inside(name), text);
  }
  WorkProgram program{{}, {fmt::format("program{}.cl", number), ""}};
  for (const auto& [text, typed] : step.units) {
    guard_source_file(text);
    BuildOptions options = parse_build_options(typed);
    // The recorder misses a file whose #include uses a macro, so the original folders are searched
    // too.
    std::vector<fs::path> originals;
    options.folders.emplace_back(".");
    for (fs::path& folder : options.folders) {
      originals.push_back("/" / inside(folder));
      folder = files.path / inside(folder);
      std::error_code error;
      fs::create_directories(folder, error);
    }
    options.folders.insert(options.folders.end(), originals.begin(), originals.end());
    program.units.push_back({text, options.for_driver()});
    BuildOptions& all = program.source.options;
    all.folders.insert(all.folders.end(), options.folders.begin(), options.folders.end());
    all.macros.insert(all.macros.end(), options.macros.begin(), options.macros.end());
    all.flags.insert(all.flags.end(), options.flags.begin(), options.flags.end());
    program.source.text += program.source.text.empty() ? text : "\n" + text;
  }
  return program;
}

}  // namespace

void add_programs(const std::vector<step::Program>& programs, const TemporaryFolder& files,
                  Workload& workload) {
  workload.file_prefix = files.path;
  for (const step::Program& program : programs)
    workload.programs.push_back(work_program(program, workload.programs.size(), files));
}

}  // namespace clprec
