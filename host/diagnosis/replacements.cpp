#include "host/diagnosis/replacements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/model/kernel_source.hpp"
#include "host/precision/built_ins.hpp"
#include "reference/standards/standards.hpp"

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

/// Returns the statements that end a replacement, from the variables that hold the arguments and
/// the text of their sum.
using Ending =
    std::function<std::string(const std::vector<std::string>& variables, const std::string& sum)>;

/// Each argument is evaluated once, and must count in the result. Otherwise the replacement would
/// hide a difference in that argument, or lose its side effect.
void replace_call(const BuiltInCall& call, const Ending& ending, Edits& edits) {
  std::vector<std::string> variables;
  std::vector<std::string> terms;
  const SourceType& result = *call.node.type;
  const bool is_alone = call.arguments.size() == 1 && call.arguments[0].type->lanes == result.lanes;
  std::size_t done = call.node.begin;
  for (const SyntaxNode& argument : call.arguments) {
    const SourceType& type = *argument.type;
    const std::string variable = fmt::format("clprec_term{}", variables.size());
    // Being volatile keeps a product in the argument from being contracted with the sum.
    const std::string declaration =
        type.inner ? declaration_text(type, variable)
                   : fmt::format("{}{} {}", is_alone ? "" : "volatile ",
                                 vector_name(*type.element, type.lanes), variable);
    edits.replace(done, argument.begin,
                  fmt::format("{} {} = ", variables.empty() ? "({" : ";", declaration));
    variables.push_back(variable);
    if (!type.inner) terms.push_back(term_of(variable, type, result));
    done = argument.end;
  }
  edits.replace(
      done, call.node.end,
      fmt::format("; {} }})", ending(variables, fmt::format("{}", fmt::join(terms, " + ")))));
}

void replace_by_arguments(const BuiltInCall& call, Edits& edits) {
  const Ending ending = [&call](const auto& variables, const std::string& sum) {
    return (call.arguments.back().type->inner ? "*" + variables.back() + " = 1; " : "") + sum + ";";
  };
  replace_call(call, ending, edits);
}

/// Rounds the results of a call in double to 24 bits, on which devices agree. The other 29 bits
/// come from the sum of the arguments. The code then takes nearly the same paths as before.
void shorten_results(const BuiltInCall& call, Edits& edits) {
  const SourceType& result = *call.node.type;
  const std::string type = vector_name(*result.element, result.lanes);
  const auto shortened = [&](const std::string& value) {
    return fmt::format(
        "isnormal({0}) ? as_{1}(((as_{2}({0}) + (1L << 28)) & -(1L << 29)) | "
        "(as_{2}(clprec_sum) & ((1L << 29) - 1))) : {0};",
        value, type, vector_name(*find_element("long"), result.lanes));
  };
  const Ending ending = [&](const auto& variables, const std::string& sum) {
    const SourceType& last = *call.arguments.back().type;
    const std::string second = "*" + variables.back();
    return fmt::format(
        "const {} clprec_sum = {}, clprec_first = {}({}); {} {}", type, sum, call.name,
        fmt::join(variables, ", "),
        last.inner && last.base().is_real() ? second + " = " + shortened(second) : "",
        shortened("clprec_first"));
  };
  replace_call(call, ending, edits);
}

/// For a built-in such as sincos, whose last argument points to a second floating-point result.
void compute_both_in_double(const BuiltInCall& call, Edits& edits) {
  const SourceType& result = *call.node.type;
  const Element& wide = element_of(binary64);
  const std::string narrowed = conversion_to(*result.element, result.lanes);
  const SyntaxNode& value = call.arguments.front();
  const SyntaxNode& pointer = call.arguments.back();
  edits.replace(
      call.node.begin, value.begin,
      fmt::format("({{ {0} clprec_second; const {0} clprec_first = {1}({2}",
                  vector_name(wide, result.lanes), call.name, conversion_to(wide, result.lanes)));
  edits.replace(value.end, pointer.begin, "), &clprec_second); *(");
  edits.replace(pointer.end, call.node.end,
                fmt::format(") = {0}clprec_second); {0}clprec_first); }})", narrowed));
}

void compute_in_double(const BuiltInCall& call, Edits& edits) {
  const SourceType& result = *call.node.type;
  const Element& wide = element_of(binary64);
  if (!result.is_real()) return;
  if (result.element == &wide) return shorten_results(call, edits);
  const SourceType& last = *call.arguments.back().type;
  if (last.inner && last.base().is_real()) return compute_both_in_double(call, edits);
  for (const SyntaxNode& argument : call.arguments) {
    if (argument.type->is_real())
      edits.wrap(argument, conversion_to(wide, argument.bare().type->lanes), ")");
  }
  call.respell(*result.element, wide, edits);
  edits.wrap(call.node, conversion_to(*result.element, result.lanes), ")");
}

/// Makes each argument that is a NaN or a zero +0.
void remove_special_values(const BuiltInCall& call, Edits& edits) {
  for (const SyntaxNode& argument : call.arguments) {
    if (!argument.type->is_real()) continue;
    const std::string type = vector_name(*argument.type->element, argument.type->lanes);
    edits.wrap(
        argument, fmt::format("({{ const {} clprec_value = ", type),
        fmt::format("; clprec_value < 0 || clprec_value > 0 ? clprec_value : ({})0; }})", type));
  }
}

}  // namespace

std::string replacement_text(const std::string& name, const Format& format, Replacement how) {
  if (has_effect(name, Effect::open_special_values))
    return name + " gets +0 in place of any NaN or -0";
  if (how == Replacement::wider)
    return name + " is replaced by " +
           (format.narrow() ? "its double form" : "a form that is rounded to 24 bits");
  const Function& function = *find_function(name);
  // A geometric function has an output for each lane of its result.
  const Function* of_vectors = find_function(name, binary32, 4);
  const bool sums_lanes = function.spelling.lanes != 0 && of_vectors->outputs.size() == 1;
  return fmt::format("{} is replaced by {}", name,
                     function.arguments.size() > function.spelling.group()
                         ? "the sum of its arguments"
                     : sums_lanes ? "the sum of its argument's lanes"
                                  : "its argument");
}

std::set<std::string> replaceable_built_ins(const Reach& reach) {
  std::set<std::string> names = reach.built_ins;
  std::erase_if(names, [](const std::string& name) {
    const Function* function = find_function(name);
    const bool takes_reals = function != nullptr && function->arguments.front() == Kind::real;
    return !has_effect(name, Effect::inexact) && !has_effect(name, Effect::open_special_values) &&
           !(has_effect(name, Effect::open_results) && takes_reals);
  });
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
    if (call.has(Effect::open_special_values)) {
      remove_special_values(call, edits);
    } else if (how == Replacement::wider) {
      compute_in_double(call, edits);
    } else {
      replace_by_arguments(call, edits);
    }
  }
  return prelude + edits.applied_to(tree.expanded.text);
}

}  // namespace clprec
