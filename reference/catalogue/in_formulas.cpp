#include "reference/catalogue/in_formulas.hpp"

#include <map>
#include <set>

#include "reference/catalogue/catalogue.hpp"

namespace clprec {
namespace {

const std::map<std::string_view, std::string_view> constants{{"M_E", "exp(1)"},
                                                             {"M_LOG2E", "1 / log(2)"},
                                                             {"M_LOG10E", "1 / log(10)"},
                                                             {"M_LN2", "log(2)"},
                                                             {"M_LN10", "log(10)"},
                                                             {"M_PI", "acos(-1)"},
                                                             {"M_PI_2", "M_PI / 2"},
                                                             {"M_PI_4", "M_PI / 4"},
                                                             {"M_1_PI", "1 / M_PI"},
                                                             {"M_2_PI", "2 / M_PI"},
                                                             {"M_SQRT2", "sqrt(2)"},
                                                             {"M_SQRT1_2", "sqrt(0.5)"},
                                                             {"M_2_SQRTPI", "2 / sqrt(M_PI)"}};

/// Their entries' exact values read the arguments as doubles.
const std::map<std::string_view, std::string_view> definitions{
    {"fma", "x * y + z"},
    {"mad", "x * y + z"},
    {"clamp", "fmin(fmax(x, y), z)"},
    {"degrees", "x * 180 / M_PI"},
    {"radians", "x * M_PI / 180"},
    {"max", "fmax(x, y)"},
    {"min", "fmin(x, y)"},
    {"mix", "x + (y - x) * z"},
    {"step", "y >= x"},
    {"smoothstep", "t = clamp((z - x) / (y - x), 0, 1); t * t * (3 - 2 * t)"},
    {"sign", "(x > 0) - (x < 0)"},
    {"isequal", "x == y"},
    {"isnotequal", "x != y"},
    {"isgreater", "x > y"},
    {"isgreaterequal", "x >= y"},
    {"isless", "x < y"},
    {"islessequal", "x <= y"},
    {"islessgreater", "x != y"}};

const std::set<std::string_view> adding{"add", "sub", "fma", "mad", "mix", "fdim"};
const std::set<std::string_view> jumping{"ceil", "floor",     "trunc", "round", "rint",
                                         "fmod", "remainder", "logb",  "step",  "sign"};
/// Their values depend on the format.
const std::set<std::string_view> of_formats{"nextafter", "nan", "ilogb"};

}  // namespace

std::optional<Meaning> meaning_of(std::string_view name) {
  const bool has_suffix = name.ends_with("_F") || name.ends_with("_H");
  if (const auto found = constants.find(name.substr(0, name.size() - (has_suffix ? 2 : 0)));
      found != constants.end())
    return Meaning{nullptr, found->second};
  const Function* function = find_function(name, binary32, 1);
  if (function == nullptr) return std::nullopt;
  if (definitions.contains(name))
    return Meaning{function, definitions.at(name), adding.contains(name),
                   jumping.contains(name) || name.starts_with("is")};
  const bool is_math = !function->spelling.shares_kernel || function->is_operator;
  if (!is_math || function->outputs.size() != 1 || function->contraction != Contraction::none ||
      of_formats.contains(name))
    return std::nullopt;
  return Meaning{function, "", adding.contains(name), jumping.contains(name)};
}

std::vector<std::string> formula_names() {
  std::vector<std::string> names;
  for (const Function& function : catalogue()) {
    if (meaning_of(function.name)) names.push_back(function.name);
  }
  return names;
}

const Function& form_in(const Function& function, const Format& type) {
  if (const Function* same = find_function(function.name, type, 1)) return *same;
  const std::string plain = function.name.substr(function.name.find('_') + 1);
  return *find_function(plain == "divide" ? "div" : plain, type, 1);
}

}  // namespace clprec
