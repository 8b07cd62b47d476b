#include "host/precision/strict.hpp"

#include <fmt/format.h>

#include "host/support/text_file.hpp"
#include "reference/spec/mode.hpp"

namespace clprec {
namespace {

/// The user's flags, without those that would let the compiler round in another way.
BuildOptions strict_options(BuildOptions options) {
  std::erase_if(options.flags, [](const std::string& flag) {
    MathOptions math;
    math.add(flag);
    return math.are_laxer_than({});
  });
  return options;
}

}  // namespace

std::string without_contraction(std::string_view text) {
  std::string kept = "#pragma OPENCL FP_CONTRACT OFF\n";
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (contraction_pragmas(line).empty()) kept += line;
    kept += '\n';
  }
  return kept;
}

std::vector<ProgramUnit> strict_units(const WorkProgram& program, const std::string& options) {
  std::vector<ProgramUnit> units;
  for (const SyntaxTree* unit : program.unit_trees()) {
    const std::string& expanded = unit->expanded.text;
    // The user's own text is built if possible, so that a comparison with the rewritten code also
    // shows whether Clang read it as the driver does.
    const bool sets_contraction = !contraction_pragmas(expanded).empty();
    const UserSource& source = program.linked ? program.unit_sources[units.size()] : program.source;
    BuildOptions kept = strict_options(source.options);
    if (sets_contraction) kept = {.flags = kept.flags};
    units.push_back({without_contraction(sets_contraction ? expanded : source.named_text()),
                     kept.for_driver() + options});
  }
  return units;
}

std::string rewriting_prelude() {
  std::string prelude;
  for (const char* extension : {"cl_khr_fp64", "cl_khr_fp16", "cl_khr_int64_base_atomics"})
    prelude +=
        fmt::format("#ifdef {0}\n#pragma OPENCL EXTENSION {0} : enable\n#endif\n", extension);
  return fmt::format("{}#pragma OPENCL FP_CONTRACT OFF\n{}", prelude, without_inline);
}

BuildOptions options_of_rewriting(const BuildOptions& options) {
  BuildOptions kept = strict_options({.flags = options.flags});
  std::erase(kept.flags, "-Werror");
  return kept;
}

}  // namespace clprec
