#include "reference/catalogue/in_formulas.hpp"

#include <map>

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

}  // namespace

std::optional<FormulaSymbol> find_formula_symbol(std::string_view name) {
  const bool has_suffix = name.ends_with("_F") || name.ends_with("_H");
  if (const auto found = constants.find(name.substr(0, name.size() - (has_suffix ? 2 : 0)));
      found != constants.end())
    return FormulaSymbol{{.definition = found->second}};
  const Function* function = find_function(name, binary32, 1);
  if (function == nullptr || !function->in_formulas.allowed || function->outputs.size() != 1)
    return std::nullopt;
  return FormulaSymbol{function->in_formulas, function};
}

std::vector<std::string> formula_names() {
  std::vector<std::string> names;
  for (const Function& function : catalogue()) {
    if (find_formula_symbol(function.name)) names.push_back(function.name);
  }
  return names;
}

const Function& form_in(const Function& function, const Format& type) {
  if (const Function* same = find_function(function.name, type, 1)) return *same;
  return *find_function(function.accurate_form, type, 1);
}

}  // namespace clprec
