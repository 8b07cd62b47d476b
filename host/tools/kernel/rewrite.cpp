#include "host/tools/kernel/rewrite.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/tokens.hpp"
#include "host/support/arrays/element.hpp"
#include "reference/catalogue/catalogue.hpp"
#include "reference/catalogue/in_formulas.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

bool is_float_constant(const std::string& word) {
  const bool is_hex = word.starts_with("0x") || word.starts_with("0X");
  return (is_digit(word[0]) || word[0] == '.') && (word.back() == 'f' || word.back() == 'F') &&
         (!is_hex || word.find_first_of("pP") != std::string::npos);
}

bool is_qualifier(const std::string& word) {
  constexpr std::array qualifiers{"const", "volatile", "restrict", "__restrict", "__restrict__"};
  return std::count(qualifiers.begin(), qualifiers.end(), word) != 0;
}

/// A pointer cast, such as "(global int*)", or a typedef or macro for a pointer type. Empty if the
/// definition has none, apart from those to float if `allows_float`.
std::string pointer_cast_in(const Definition& definition, const std::string& source,
                            bool allows_float) {
  std::vector<std::string> tokens = definition.tokens;
  std::erase_if(tokens, is_qualifier);
  bool is_typedef = false;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    is_typedef = tokens[i - 1] == "typedef" || (is_typedef && tokens[i - 1] != ";");
    const bool ends_type =
        tokens[i] == "*" && (is_typedef || i + 1 == tokens.size() || tokens[i + 1] == ")");
    if (!ends_type || (allows_float && is_type_of(behind_typedefs(source, tokens[i - 1]), "float")))
      continue;
    std::size_t first = i;
    while (first > 0 && i - first < 3 && is_word(tokens[first - 1][0]) &&
           tokens[first - 1] != "typedef" && !(definition.is_macro() && first <= 3))
      --first;
    return fmt::format("({}*)", fmt::join(tokens.begin() + first, tokens.begin() + i, " "));
  }
  return "";
}

/// Whether the code declares a pointer or an array of something other than float, whose bytes a
/// cast to a float pointer could reinterpret.
bool has_other_memory(const Reach& reach, const std::string& source) {
  for (const Definition& definition : reach.definitions) {
    std::vector<std::string> tokens = definition.tokens;
    std::erase_if(tokens, is_qualifier);
    for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
      if (tokens[i + 1] != "*" && tokens[i + 2] != "[" &&
          !(tokens[i] == ")" && tokens[i + 1] == "&"))
        continue;
      std::string type = is_word(tokens[i][0]) ? behind_typedefs(source, tokens[i]) : "void";
      type.erase(std::min(type.find_first_of("0123456789"), type.size()));
      const bool is_type = find_element(type) != nullptr || type == "void" || type == "unsigned";
      if (is_type && type != "float" && (is_word(tokens[i][0]) || tokens[i + 1] == "&"))
        return true;
    }
  }
  return false;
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

bool uses_float(const Reach& reach) {
  return reach.uses_type("float") ||
         !reach.word_starting({"convert_float", "as_float", "vload_half"}).empty() ||
         std::any_of(reach.words.begin(), reach.words.end(), is_float_constant);
}

std::string why_promotion_is_unsafe(const std::string& source, const Reach& reach) {
  if (!reach.is_complete) return "some of its code is hidden behind ## or a missing include";
  if (const std::string cast = reach.word_starting({"as_"}); !cast.empty())
    return "it casts bits with " + cast;
  if (!reach.word_starting({"atom_", "atomic_"}).empty()) return "it uses atomics";
  for (const std::string word : {"struct", "union"}) {
    if (reach.words.contains(word)) return "it has a " + word + ", whose layout would change";
  }
  // These would mean something else in double.
  if (const std::string word = reach.word_starting({"nextafter", "FLT_EPSILON", "FLT_MANT_DIG"});
      !word.empty())
    return fmt::format("it uses {}, which depends on the type", word);
  const bool allows_float = !has_other_memory(reach, source);
  for (const Definition& definition : reach.definitions) {
    if (const std::string cast = pointer_cast_in(definition, source, allows_float); !cast.empty())
      return "it casts a pointer to " + cast;
    const auto changes = [](const std::string& word) { return promoted(word) != word; };
    if (definition.is_included &&
        std::any_of(definition.tokens.begin(), definition.tokens.end(), changes))
      return "it includes a file, which would stay float";
  }
  return "";
}

std::string promoted(const std::string& source) {
  return with_words(source, [](const std::string& word) {
    if (is_float_constant(word)) return word.substr(0, word.size() - 1);
    if (is_type_of(word, "float") || word.starts_with("convert_float"))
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
  // A pointer may also change its type without a cast.
  return fmt::format(
      "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
      "#pragma clang diagnostic error \"-Wincompatible-pointer-types\"\n"
      "#pragma clang diagnostic warning \"-Wincompatible-pointer-types-discards-qualifiers\"\n{}",
      fmt::join(macros, ""));
}

std::vector<std::string> inexact_built_ins(const Reach& reach, bool only_in_included_files) {
  std::set<std::string> names;
  for (const Definition& definition : reach.definitions) {
    const std::vector<std::string>& tokens = definition.tokens;
    for (std::size_t i = 1;
         i < tokens.size() && (definition.is_included || !only_in_included_files); ++i) {
      // A name may be called later, if it is in a macro or is a macro's argument.
      const bool may_be_called =
          definition.is_macro() ||
          tokens[std::min(i + 1, tokens.size() - 1)].find_first_of("(,)") == 0;
      const Function* function = may_be_called ? find_function(tokens[i]) : nullptr;
      if (function == nullptr || function->is_operator ||
          function->contraction != Contraction::none)
        continue;
      const Bound bound = function->bound(Type::f32, false);
      const bool is_exact =
          (bound.allows_one_value() && bound.form != Bound::Form::fused_or_twice_rounded) ||
          (bound.form == Bound::Form::ulp && bound.ulps == 0);
      if (!is_exact) names.insert(tokens[i]);
    }
  }
  return {names.begin(), names.end()};
}

std::string replacement_prelude(const std::set<std::string>& names, Replacement how) {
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

std::string with_replacements(const std::string& source, const std::set<std::string>& names) {
  return with_words(source, [&names](const std::string& word) {
    return names.contains(word) ? "clprec_for_" + word : word;
  });
}

}  // namespace clprec
