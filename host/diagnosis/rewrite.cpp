#include "host/diagnosis/rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/edits.hpp"
#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

/// An operator has no name to be called by, so operator_macros() defines a macro for it.
std::string callable_name(const Function& function) {
  return function.is_operator ? "clprec_" + function.name : function.name;
}

/// The name to call for the built-in's accurate form, or for the built-in if it has no other form.
std::string accurate_name(const Function& function) {
  return function.accurate_form.empty() ? function.name
                                        : callable_name(*find_function(function.accurate_form));
}

std::vector<std::string> parameters_of(const Function& function) {
  std::vector<std::string> parameters{"x", "y", "z"};
  parameters.resize(function.arguments.size() / function.spelling.group());
  return parameters;
}

/// Such as "#define clprec_div(x, y) (x / y)". Their arguments are calls, and need no parentheses.
std::string operator_macros() {
  std::set<std::string> macros;
  for (const Function& function : catalogue()) {
    const Function* accurate =
        function.accurate_form.empty() ? nullptr : find_function(function.accurate_form);
    if (accurate == nullptr || !accurate->is_operator) continue;
    std::string body = accurate->spelling.expression;
    constexpr std::string_view cast = "(SCALAR)";  // A user's kernel does not define SCALAR.
    if (const std::size_t at = body.find(cast); at != std::string::npos)
      body.erase(at, cast.size());
    macros.insert(fmt::format("#define {}({}) ({})\n", callable_name(*accurate),
                              fmt::join(parameters_of(*accurate), ", "), body));
  }
  return fmt::format("{}", fmt::join(macros, ""));
}

std::string replacement_prelude(const std::set<std::string>& names, Replacement how) {
  std::string prelude;
  if (how == Replacement::wider && !names.empty()) {
    prelude = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" + operator_macros();
    for (const char* n : {"", "2", "3", "4", "8", "16"}) {
      prelude += fmt::format(
          R"(__attribute__((overloadable)) double{0} clprec_wide(float{0} x) {{ return convert_double{0}(x); }}
__attribute__((overloadable)) double{0} clprec_wide(double{0} x) {{ return x; }}
__attribute__((overloadable)) int{0} clprec_wide(int{0} x) {{ return x; }}
__attribute__((overloadable)) float{0} clprec_like(float{0} type, double{0} x) {{ return convert_float{0}(x); }}
__attribute__((overloadable)) double{0} clprec_like(double{0} type, double{0} x) {{ return x; }}
)",
          n);
    }
  }
  for (const std::string& name : names) {
    const Function& function = *find_function(name);
    const std::vector<std::string> parameters = parameters_of(function);
    const std::string list = fmt::format("{}", fmt::join(parameters, ", "));
    if (has_second_result(name)) {
      prelude +=
          fmt::format("#define clprec_for_{}({}, second) (*(second) = 1, (x))\n", name, list);
      continue;
    }
    // A geometric function may give a scalar for a vector: that is then the vector's first lane.
    if (how == Replacement::argument && function.spelling.lanes != 0) {
      prelude += fmt::format(
          "#define clprec_for_{0}({1}) "
          "({{ typedef __typeof__(-(x)) clprec_all; typedef __typeof__({0}({1})) clprec_part; "
          "union {{ clprec_all all; clprec_part part; }} clprec_lanes; "
          "clprec_lanes.all = (x); clprec_lanes.part; }})\n",
          name, list);
      continue;
    }
    prelude +=
        how == Replacement::argument
            ? fmt::format("#define clprec_for_{0}({1}) ((__typeof__({0}({1})))(x))\n", name, list)
            : fmt::format(
                  "#define clprec_for_{0}({1}) clprec_like((__typeof__({0}({1})))0, "
                  "{2}(clprec_wide({3})))\n",
                  name, list, accurate_name(function), fmt::join(parameters, "), clprec_wide("));
  }
  return prelude;
}

}  // namespace

bool has_second_result(const std::string& name) {
  const Function& function = *find_function(name);
  return function.outputs.size() > 1 && function.spelling.lanes == 0;
}

std::vector<std::string> inexact_built_ins(const Reach& reach) {
  std::vector<std::string> names;
  for (const std::string& word : reach.words) {
    const Function* function = find_function(word);
    if (function == nullptr || function->is_operator || function->contraction != Contraction::none)
      continue;
    const Bound bound = function->bound(Type::f32, false);
    const bool is_exact =
        (bound.allows_one_value() && bound.form != Bound::Form::fused_or_twice_rounded) ||
        (bound.form == Bound::Form::ulp && bound.ulps == 0);
    if (!is_exact) names.push_back(word);
  }
  return names;
}

std::string with_replacements(const SyntaxTree& tree, const std::string& kernel,
                              const std::set<std::string>& names, Replacement how) {
  Edits edits;
  visit_reached(tree, kernel, [&](const SyntaxNode& node) {
    if (!node.is("CallExpr") || tree.callee(node) != nullptr ||
        !names.contains(node.children[0].bare().name))
      return;
    edits.insert(node.children[0].bare().begin, "clprec_for_");
    // The commas of a vector literal must not part a macro's arguments.
    for (const SyntaxNode& argument : std::span(node.children).subspan(1))
      edits.wrap(argument, "(", ")");
  });
  return replacement_prelude(names, how) + edits.applied_to(tree.expanded.text);
}

}  // namespace clprec
