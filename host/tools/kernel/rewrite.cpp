#include "host/tools/kernel/rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/tokens.hpp"
#include "reference/catalogue/catalogue.hpp"
#include "reference/catalogue/in_formulas.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

/// Such as float or float4 for "float".
bool is_type(const std::string& word, std::string_view scalar) {
  return word.starts_with(scalar) &&
         std::all_of(word.begin() + scalar.size(), word.end(), is_digit);
}

/// An operator has no name to be called by, so promotion_prelude() defines a macro for it.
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

/// Such as "#define clprec_div(x, y) ((x) / (y))".
std::string operator_macro(const Function& function) {
  std::string body = with_words(function.spelling.expression, [](const std::string& word) {
    return word == "x" || word == "y" || word == "z" ? "(" + word + ")" : word;
  });
  constexpr std::string_view cast = "(SCALAR)";  // A user's kernel does not define SCALAR.
  if (const std::size_t at = body.find(cast); at != std::string::npos) body.erase(at, cast.size());
  return fmt::format("#define {}({}) ({})\n", callable_name(function),
                     fmt::join(parameters_of(function), ", "), body);
}

}  // namespace

std::string why_promotion_is_unsafe(const std::string& source) {
  const std::vector<std::string> tokens = tokens_in(source);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& word = tokens[i];
    if (word.starts_with("as_") && i + 1 < tokens.size() && tokens[i + 1] == "(")
      return "it casts bits with " + word;
    if (word.starts_with("atom_") || word.starts_with("atomic_")) return "it uses atomics";
    if (word == "struct" || word == "union")
      return "it has a " + word + ", whose layout would change";
    if (word == "include" && i > 0 && tokens[i - 1] == "#")
      return "it includes a file, which would stay float";
    if (word == "*" && i + 1 < tokens.size() && tokens[i + 1] == ")" &&
        !is_type(tokens[i - std::min<std::size_t>(i, 1)], "float"))
      return "it casts a pointer to another type";
  }
  return "";
}

std::string promoted(const std::string& source) {
  return with_words(source, [](const std::string& word) {
    const bool is_hex = word.starts_with("0x") || word.starts_with("0X");
    if (is_digit(word[0]) || word[0] == '.') {
      const bool has_suffix = (word.back() == 'f' || word.back() == 'F') &&
                              (!is_hex || word.find_first_of("pP") != std::string::npos);
      return word.substr(0, word.size() - (has_suffix ? 1 : 0));
    }
    if (is_type(word, "float") || word.starts_with("convert_float"))
      return std::string(word).replace(word.find("float"), 5, "double");
    if (word.starts_with("FLT_")) return std::string(word).replace(0, 3, "DBL");
    if (word.starts_with("M_") && word.ends_with("_F") && find_formula_symbol(word))
      return word.substr(0, word.size() - 2);
    const Function* function = find_function(word);
    return function != nullptr && !function->exists_in(binary64) ? accurate_name(*function) : word;
  });
}

bool has_second_result(const std::string& name) {
  const Function& function = *find_function(name);
  return function.outputs.size() > 1 && function.spelling.lanes == 0;
}

std::string promotion_prelude() {
  std::set<std::string> macros;
  for (const Function& function : catalogue()) {
    if (function.accurate_form.empty()) continue;
    const Function& accurate = *find_function(function.accurate_form);
    if (accurate.is_operator) macros.insert(operator_macro(accurate));
  }
  return fmt::format("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n{}", fmt::join(macros, ""));
}

std::vector<std::string> inexact_built_ins(const std::string& source) {
  const std::vector<std::string> tokens = tokens_in(source);
  std::set<std::string> names;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const Function* function = tokens[i + 1] == "(" ? find_function(tokens[i]) : nullptr;
    if (function == nullptr || function->is_operator || function->contraction != Contraction::none)
      continue;
    const Bound bound = function->bound(Type::f32, false);
    const bool is_exact =
        (bound.allows_one_value() && bound.form != Bound::Form::fused_or_twice_rounded) ||
        (bound.form == Bound::Form::ulp && bound.ulps == 0);
    if (!is_exact) names.insert(tokens[i]);
  }
  return {names.begin(), names.end()};
}

std::pair<std::string, std::string> with_replacements(const std::string& source,
                                                      const std::set<std::string>& names,
                                                      Replacement how) {
  std::string prelude;
  if (how == Replacement::wider && !names.empty()) {
    prelude = promotion_prelude();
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
    prelude +=
        how == Replacement::argument
            ? fmt::format("#define clprec_for_{0}({1}) ((__typeof__({0}({1})))(x))\n", name, list)
            : fmt::format(
                  "#define clprec_for_{0}({1}) clprec_like((__typeof__({0}({1})))0, "
                  "{2}(clprec_wide({3})))\n",
                  name, list, accurate_name(function), fmt::join(parameters, "), clprec_wide("));
  }
  return {prelude, with_words(source, [&names](const std::string& word) {
            return names.contains(word) ? "clprec_for_" + word : word;
          })};
}

}  // namespace clprec
