#include "host/workload/device_macros.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/runner/script.hpp"
#include "host/support/text_file.hpp"
#include "host/trace/swap.hpp"

namespace clprec {
namespace {

constexpr const char* version_macro = "__OPENCL_C_VERSION__";

/// Runs a kernel that gives a line for each name: "=(VALUE)" if it is a macro. Then, for each
/// feature test, it gives a line for each name: "=" if the test holds.
std::string answers_of(const DeviceCompiler& compiler, const std::vector<std::string>& flags,
                       const std::set<std::string>& names,
                       const std::set<std::string>& feature_tests) {
  std::string probe =
      "#define CLPREC_QUOTE(x) #x\n#define CLPREC_TEXT(x) CLPREC_QUOTE(x)\nconstant char "
      "clprec_text[] =\n";
  for (const std::string& name : names)
    probe += fmt::format("#ifdef {0}\n\"=\" CLPREC_TEXT(({0}))\n#endif\n\"\\n\"\n", name);
  for (const std::string& test : feature_tests) {
    for (const std::string& name : names)
      probe +=
          fmt::format("#ifndef {1}\n#if {0}({1})\n\"=\"\n#endif\n#endif\n\"\\n\"\n", test, name);
  }
  probe += fmt::format(
      ";\nkernel void {}(global char* out) {{\n"
      "  for (int i = 0; i < sizeof clprec_text && i < {}; ++i) out[i] = clprec_text[i];\n}}\n",
      probe_kernel, probe_bytes);
  return compiler.run_probe({probe, BuildOptions{.flags = flags}.for_driver()});
}

}  // namespace

DeviceCompiler compiler_of(const Target& target) {
  return {target.info.type(binary64).supported, [&target](const ProgramUnit& probe) {
            Script script(target);
            const std::uint64_t program = script.build(probe.text, probe.options);
            const BufferRange out = script.create(probe_bytes);
            script.add(step::Launch{program, probe_kernel, {1}, {}, {{out}}});
            return script.read(out);
          }};
}

void ask_for_macros(const DeviceCompiler& compiler, UserSource& source) {
  const auto [tested, feature_tests] =
      Conditions(source.text, IncludedFiles(source.path, source.text, source.options.folders));
  std::set<std::string> names = tested;
  names.insert(version_macro);
  names.insert(language_features.begin(), language_features.end());
  const std::string answers = answers_of(compiler, source.options.flags, names, feature_tests);
  std::string_view lines = answers;
  Language& language = source.language.emplace();
  for (const std::string& name : names) {
    const std::string_view line = take_line(lines);
    std::optional<std::string> value;
    if (line.starts_with("=(")) value = line.substr(2, line.size() - 3);
    if (tested.contains(name)) source.device_macros[name] = value;
    if (value && name == version_macro) language.version = std::atoi(value->c_str());
    if (value && std::ranges::contains(language_features, name)) language.features.insert(name);
  }
  for (const std::string& test : feature_tests) {
    std::set<std::string>& present = source.device_features[test];
    for (const std::string& name : names) {
      if (take_line(lines) == "=") present.insert(name);
    }
  }
}

}  // namespace clprec
