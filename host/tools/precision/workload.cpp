#include "host/tools/precision/workload.hpp"

#include <fmt/format.h>

#include "host/runner/run_task.hpp"
#include "host/source/clang.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

void ask_for_macros(const Target& target, UserSource& source) {
  const std::set<std::string> names =
      tested_macros(source.text, IncludedFiles(source.path, source.text, source.options.folders));
  if (names.empty()) return;
  constexpr std::size_t room = 1 << 16;
  std::string probe =
      "#define CLPREC_QUOTE(x) #x\n#define CLPREC_TEXT(x) CLPREC_QUOTE(x)\nconstant char "
      "clprec_text[] =\n";
  for (const std::string& name : names)
    probe += fmt::format("#ifdef {0}\n\"=\" CLPREC_TEXT(({0}))\n#endif\n\"\\n\"\n", name);
  probe += fmt::format(
      ";\nkernel void clprec_macros(global char* out) {{\n"
      "  for (int i = 0; i < sizeof clprec_text && i < {}; ++i) out[i] = clprec_text[i];\n}}\n",
      room);
  const TaskResult result =
      run_internal_task(target, {probe,
                                 BuildOptions{.flags = source.options.flags}.for_driver(),
                                 {{room, TaskBuffer::Start::zeros, true}},
                                 {{"clprec_macros", {1}, {}, {{0}}}}});
  std::string_view lines = result.contents.at(0);
  for (const std::string& name : names) {
    const std::string_view line = take_line(lines);
    std::optional<std::string>& value = source.device_macros[name];
    if (line.starts_with("=(")) value = line.substr(2, line.size() - 3);
  }
}

/// How often the parameter is used, other than to load a number.
int other_uses(const SyntaxNode& node, std::uint64_t parameter) {
  const SyntaxNode* place =
      node.op == "LValueToRValue" && !node.type->inner ? node.children.data() : nullptr;
  if (node.is("CallExpr") && node.children[0].bare().name.starts_with("vload"))
    place = &node.children.back();
  int uses = node.is("DeclRefExpr") && node.target == parameter ? 1 : 0;
  for (const SyntaxNode& child : node.children) uses += other_uses(child, parameter);
  while (place != nullptr && !place->children.empty() && !place->is("CallExpr"))
    place = place->children.data();
  return uses -
         (place != nullptr && place->is("DeclRefExpr") && place->target == parameter ? 1 : 0);
}

}  // namespace

void parse_for(const Target& target, WorkProgram& program) {
  UserSource source = program.source;
  if (!target.info.type(binary64).supported)
    source.options.flags.emplace_back("-cl-single-precision-constant");
  try {
    ask_for_macros(target, source);
    program.tree = std::make_shared<SyntaxTree>(std::move(source));
  } catch (const ClangFailure& failure) {
    program.problem = failure.what();
  } catch (const WorkerLost& lost) {
    program.problem = fmt::format("the device does not tell its macros: {}", lost.what());
  }
}

bool may_write(const SyntaxNode& kernel, const SyntaxNode& parameter) {
  const SourceType& item = parameter.type->base();
  return parameter.type->inner && item.space == "__global" && !item.is_const &&
         other_uses(kernel, parameter.id) > 0;
}

}  // namespace clprec
