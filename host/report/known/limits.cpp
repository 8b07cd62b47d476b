#include "host/report/known/limits.hpp"

#include <algorithm>

namespace clprec {
namespace {

/// The least of 1, 3, 10, 30 and so on that is at least `value`.
double next_round_number(double value) {
  double power = 1;
  while (3 * power < value) power *= 10;
  return power >= value ? power : 3 * power;
}

}  // namespace

std::optional<double> ceiling_for(double error, const Format& format) {
  // A result that is one of the two neighbours of the exact value errs by less than an ulp.
  if (error < 1) return 1;
  const double no_digit = pow2(format.precision - 1);
  const double ceiling = next_round_number(2 * std::min(error, no_digit));
  return ceiling < no_digit ? std::optional(ceiling) : std::nullopt;
}

std::uint64_t most_results_for(std::uint64_t count) {
  // Two seeds' counts differ by about the root of their sum if results fail independently. But the
  // 16 lanes of a vector may fail together, which makes that four times as much. This is four such
  // standard deviations.
  const auto seen = static_cast<double>(count);
  return static_cast<std::uint64_t>(next_round_number(seen + 16 * std::sqrt(2 * seen + 1)));
}

}  // namespace clprec
