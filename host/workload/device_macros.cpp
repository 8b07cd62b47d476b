#include "host/workload/device_macros.hpp"

#include <fmt/format.h>

#include "host/runner/script.hpp"
#include "host/support/text_file.hpp"

namespace clprec {

void ask_for_macros(const Target& target, UserSource& source) {
  const auto [names, feature_tests] =
      Conditions(source.text, IncludedFiles(source.path, source.text, source.options.folders));
  if (names.empty()) return;
  constexpr std::size_t room = 1 << 16;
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
      ";\nkernel void clprec_macros(global char* out) {{\n"
      "  for (int i = 0; i < sizeof clprec_text && i < {}; ++i) out[i] = clprec_text[i];\n}}\n",
      room);
  Script script(target);
  const std::uint64_t program =
      script.build(probe, BuildOptions{.flags = source.options.flags}.for_driver());
  const BufferRange out = script.create(room);
  script.add(step::Launch{program, "clprec_macros", {1}, {}, {{out}}});
  const std::string answers = script.read(out);
  std::string_view lines = answers;
  for (const std::string& name : names) {
    const std::string_view line = take_line(lines);
    std::optional<std::string>& value = source.device_macros[name];
    if (line.starts_with("=(")) value = line.substr(2, line.size() - 3);
  }
  for (const std::string& test : feature_tests) {
    std::set<std::string>& present = source.device_features[test];
    for (const std::string& name : names) {
      if (take_line(lines) == "=") present.insert(name);
    }
  }
}

}  // namespace clprec
