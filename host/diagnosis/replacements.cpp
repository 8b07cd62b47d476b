#include "host/diagnosis/replacements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/model/kernel_source.hpp"
#include "host/precision/built_ins.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

/// The variable that holds an argument, as a term of the type of the call's result.
std::string term_of(const std::string& variable, const SourceType& type, const SourceType& result) {
  if (type.lanes <= result.lanes)
    return conversion_to(*result.element, type.lanes) + variable + ")";
  std::string lanes = variable + ".s0";
  for (int lane = 1; lane < type.lanes; ++lane) lanes += fmt::format(" + {}.s{:x}", variable, lane);
  return "(" + lanes + ")";
}

/// Each argument is evaluated once, and counts in the result. Otherwise the replacement would hide
/// a difference in that argument, or lose its side effect.
void replace_by_arguments(const BuiltInCall& call, Edits& edits) {
  const SourceType& result = *call.node.type;
  const bool is_alone = call.arguments.size() == 1 && call.arguments[0].type->lanes == result.lanes;
  std::vector<std::string> terms;
  std::string text = "({ ";
  std::size_t done = call.node.begin;
  for (const SyntaxNode& argument : call.arguments) {
    const SourceType& type = *argument.type;
    const std::string variable = fmt::format("clprec_term{}", terms.size());
    // Being volatile keeps a product in the argument from being contracted with the sum.
    text += type.inner ? "*("
                       : fmt::format("{}{} {} = ", is_alone ? "" : "volatile ",
                                     vector_name(*type.element, type.lanes), variable);
    edits.replace(done, argument.begin, text);
    text = type.inner ? ") = 1; " : "; ";
    if (!type.inner) terms.push_back(term_of(variable, type, result));
    done = argument.end;
  }
  edits.replace(done, call.node.end, fmt::format("{}{}; }})", text, fmt::join(terms, " + ")));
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

/// Whether a built-in stores a second result through a pointer.
bool has_second_result(const std::string& name) {
  const Function& function = *find_function(name);
  return function.outputs.size() > 1 && function.spelling.lanes == 0;
}

}  // namespace

std::string replacement_text(const std::string& name, Replacement how) {
  if (how == Replacement::wider && !has_second_result(name)) return "its double form";
  return find_function(name)->arguments.size() == 1 ? "its argument" : "the sum of its arguments";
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
  const std::string prelude = how == Replacement::wider ? pragma_for(binary64) : "";
  Edits edits;
  // A call within an argument must be wrapped before that argument is.
  std::reverse(calls.begin(), calls.end());
  for (const SyntaxNode* node : calls) {
    const BuiltInCall call(*node);
    how == Replacement::wider && !has_second_result(call.name) ? compute_in_double(call, edits)
                                                               : replace_by_arguments(call, edits);
  }
  return prelude + edits.applied_to(tree.expanded.text);
}

}  // namespace clprec
