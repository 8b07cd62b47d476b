#include "host/tools/advise/tails.hpp"

#include "reference/formula/exact_formula.hpp"

namespace clprec {
namespace {

/// Whether the value falls at each step, as one input is scaled by `factors`, to half or less.
bool dies_away(ExactFormula& exact, std::span<const double> inputs, std::size_t variable,
               std::initializer_list<double> factors) {
  const auto size_of = [](const ExactValue& value) {
    return std::log2(std::abs(value.hi)) + value.exponent;
  };
  const ExactValue start = exact.at(inputs).result;
  double size = size_of(start);
  std::vector<double> moved(inputs.begin(), inputs.end());
  for (const double factor : factors) {
    moved[variable] = inputs[variable] * factor;
    const ExactValue value = exact.at(moved).result;
    // Far out, a tail is too small for any precision to tell from zero.
    if (value.state == ExactValue::State::near_zero && factor > 1) return start.hi != 0;
    if (!value.is_settled() || value.hi * start.hi <= 0 || size_of(value) >= size) return false;
    size = size_of(value);
  }
  return size <= size_of(start) - 1;
}

}  // namespace

bool is_in_tail(const Formula& formula, std::span<const double> inputs) {
  ExactFormula exact(formula);
  for (std::size_t v = 0; v < inputs.size(); ++v) {
    // The short steps would pass a root that lies close by.
    if (dies_away(exact, inputs, v, {1 + 0x1p-8, 1 + 0x1p-4, 1.5, 2, 4, 8}) ||
        dies_away(exact, inputs, v, {1 - 0x1p-8, 1 - 0x1p-4, 0.5, 0, -1}))
      return true;
  }
  return false;
}

}  // namespace clprec
