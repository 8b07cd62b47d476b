#include "reference/catalogue/catalogue.hpp"

#include "reference/catalogue/entries.hpp"

namespace clprec {
namespace {

std::vector<Function> gather() {
  std::vector<Function> all;
  const auto append = [&all](const std::vector<Function>& group) {
    all.insert(all.end(), group.begin(), group.end());
  };
  for (const auto group : {arithmetic_functions, exponential_functions, trigonometric_functions,
                           special_functions, exact_functions}) {
    append(group());
  }
  for (Function& function : all) {
    CtsCoverage::Sweep& sweep = function.reporting.cts.sweep;
    if (sweep == CtsCoverage::Sweep::none) sweep = CtsCoverage::Sweep::values;
  }
  append(reduced_functions(all));
  for (Function& function : all) function.is_math = true;
  for (const auto group : {common_functions, geometric_functions, relational_functions})
    append(group());
  append(scalar_overloads(all));
  append(contractions());
  append(conversions());
  // Shards are dealt in this order, so newer entries come last.
  append(variants(all));
  append(collectives());
  append(image_functions(all));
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
