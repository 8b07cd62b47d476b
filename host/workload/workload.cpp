#include "host/workload/workload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/clang.hpp"
#include "host/source/effects.hpp"
#include "host/source/patch.hpp"
#include "host/workload/device_macros.hpp"

namespace clprec {
namespace {

/// How often the parameter is used, other than to load a number.
int other_uses(const SyntaxTree& tree, const SyntaxNode& node, std::uint64_t parameter) {
  const SyntaxNode* place =
      node.op == "LValueToRValue" && !node.type->inner ? node.children.data() : nullptr;
  if (calls_built_in(tree, node, Effect::only_loads)) place = &node.children.back();
  int uses = node.is("DeclRefExpr") && node.target == parameter ? 1 : 0;
  for (const SyntaxNode& child : node.children) uses += other_uses(tree, child, parameter);
  while (place != nullptr && !place->children.empty() && !place->is("CallExpr"))
    place = place->children.data();
  return uses -
         (place != nullptr && place->is("DeclRefExpr") && place->target == parameter ? 1 : 0);
}

}  // namespace

std::string Workload::text_of(const std::string& file) const try {
  const auto own = std::find_if(programs.begin(), programs.end(),
                                [&file](const WorkProgram& p) { return p.source.path == file; });
  return text_of_file((own != programs.end() ? *own : programs.at(0)).source, file);
} catch (const InputError&) {
  return "";
}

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

bool may_write(const SyntaxTree& tree, const SyntaxNode& kernel, const SyntaxNode& parameter) {
  const SourceType& item = parameter.type->base();
  return parameter.type->inner && item.space == "__global" && !item.is_const &&
         other_uses(tree, kernel, parameter.id) > 0;
}

}  // namespace clprec
