#include "reference/catalogue/catalogue.hpp"

#include <fmt/format.h>

#include <map>

#include "reference/catalogue/entries.hpp"
#include "reference/screen/portable_screen.hpp"

namespace clprec {
namespace {

/// An estimator has the name of its function, unless it is listed here.
void attach_estimators(Function& function) {
  static const std::map<std::string, std::vector<std::string>> named{
      {"fract", {"fract", "floor"}},
      {"modf", {"modf", "trunc"}},
      {"remquo", {"remainder", "quotient_bits"}},
      {"frexp", {"frexp", "frexp_exponent"}},
      {"sincos", {"sin", "cos"}},
      {"lgamma_r", {"lgamma", "gamma_sign"}},
      {"pown", {"pow"}}};
  const auto listed = named.find(function.name);
  for (std::size_t o = 0; o < function.outputs.size(); ++o) {
    function.outputs[o].screen.estimator =
        find_estimator(listed != named.end() ? listed->second.at(o) : function.name);
  }
}

std::vector<Function> gather() {
  std::vector<Function> all;
  const auto append = [&all](const std::vector<Function>& group) {
    all.insert(all.end(), group.begin(), group.end());
  };
  for (const auto group : {arithmetic_functions, exponential_functions, trigonometric_functions,
                           special_functions, exact_functions}) {
    append(group());
  }
  for (Function& function : all) attach_estimators(function);
  append(reduced_functions(all));
  for (Function& function : all) function.is_math = true;
  for (const auto group : {common_functions, geometric_functions, relational_functions})
    append(group());
  append(scalar_overloads(all));
  append(contractions());
  append(conversions());
  for (Function& function : all) function.relaxed = relaxed_bound(function.name);
  return all;
}

}  // namespace

const std::vector<Function>& catalogue() {
  static const std::vector<Function> all = gather();
  return all;
}

const Function* find_function(std::string_view name) {
  for (const Function& function : catalogue()) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

const Function* find_function(std::string_view name, const Format& type, int width) {
  for (const Function& function : catalogue()) {
    if (function.name == name && function.exists_in(type) && function.spelling.has_width(width))
      return &function;
  }
  return nullptr;
}

}  // namespace clprec
