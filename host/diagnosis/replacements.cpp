#include "host/diagnosis/replacements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/model/kernel_source.hpp"
#include "host/precision/built_ins.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

/// Defines clprec_for_NAME, which gives its first argument in the type of the built-in's result.
std::string macro_for_argument(const std::string& name) {
  const Function& function = *find_function(name);
  std::vector<std::string> parameters{"x", "y", "z"};
  parameters.resize(function.arguments.size() / function.spelling.group());
  const std::string list = fmt::format("{}", fmt::join(parameters, ", "));
  if (has_second_result(name))
    return fmt::format("#define clprec_for_{}({}, second) (*(second) = 1, (x))\n", name, list);
  if (function.spelling.lanes == 0)
    return fmt::format("#define clprec_for_{0}({1}) ((__typeof__({0}({1})))(x))\n", name, list);
  // A geometric function may give a scalar for a vector: that is then the vector's first lane.
  return fmt::format(
      "#define clprec_for_{0}({1}) "
      "({{ typedef __typeof__(-(x)) clprec_all; typedef __typeof__({0}({1})) clprec_part; "
      "union {{ clprec_all all; clprec_part part; }} clprec_lanes; "
      "clprec_lanes.all = (x); clprec_lanes.part; }})\n",
      name, list);
}

void replace_by_argument(const BuiltInCall& call, Edits& edits) {
  edits.insert(call.node.children[0].bare().begin, "clprec_for_");
  // Parentheses keep the commas of a vector literal from splitting the macro's arguments.
  for (const SyntaxNode& argument : call.arguments) edits.wrap(argument, "(", ")");
}

void compute_in_double(const BuiltInCall& call, Edits& edits) {
  const SourceType& result = *call.node.type;
  const Element& wide = element_of(binary64);
  if (!result.is_real() || result.element == &wide) return;
  for (const SyntaxNode& argument : call.arguments) {
    if (argument.type->is_real())
      edits.wrap(argument, conversion_to(wide, argument.bare().type->lanes), ")");
  }
  call.respell(*result.element, wide, edits);
  edits.wrap(call.node, conversion_to(*result.element, result.lanes), ")");
}

}  // namespace

bool has_second_result(const std::string& name) {
  const Function& function = *find_function(name);
  return function.outputs.size() > 1 && function.spelling.lanes == 0;
}

std::set<std::string> inexact_built_ins(const Reach& reach) {
  std::set<std::string> names = reach.built_ins;
  std::erase_if(names, [](const std::string& name) { return !has_effect(name, Effect::inexact); });
  return names;
}

std::string with_replacements(const SyntaxTree& tree, const std::string& kernel,
                              const std::set<std::string>& names, Replacement how) {
  std::vector<const SyntaxNode*> calls;
  visit_reached(tree, kernel, [&](const SyntaxNode& node) {
    if (names.contains(built_in_called(tree, node))) calls.push_back(&node);
  });
  std::string prelude = how == Replacement::wider ? pragma_for(binary64) : "";
  for (const std::string& name : names) prelude += macro_for_argument(name);
  Edits edits;
  // A call within an argument must be wrapped before that argument is.
  for (auto node = calls.rbegin(); node != calls.rend(); ++node) {
    const BuiltInCall call(**node);
    how == Replacement::wider && !has_second_result(call.name) ? compute_in_double(call, edits)
                                                               : replace_by_argument(call, edits);
  }
  return prelude + edits.applied_to(tree.expanded.text);
}

}  // namespace clprec
