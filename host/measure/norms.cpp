#include "host/measure/norms.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "reference/numbers/isa.hpp"

namespace clprec {
namespace {

static_assert(std::numeric_limits<long double>::max_exponent > 4 * 1024);

template <class Sum>
struct Squares {
  /// The sums of the squares of a - b and of b, over the pairs in which both are finite.
  Sum differences = 0;
  Sum sizes = 0;
  /// How many finite pairs differ, and how many pairs are not finite.
  std::size_t differing = 0;
  std::size_t nonfinite = 0;
};

/// Sums in several lanes, so that the loop is vectorised.
template <class Sum, std::size_t Lanes>
Squares<Sum> squares_of(std::span<const double> a, std::span<const double> b) {
  std::array<Sum, Lanes> differences{};
  std::array<Sum, Lanes> sizes{};
  std::array<std::size_t, Lanes> differing{};
  std::array<std::size_t, Lanes> nonfinite{};
  const auto add = [&](std::size_t i, std::size_t lane) {
    const bool counts = are_finite(a[i], b[i]);
    const Sum x = counts ? a[i] : 0;
    const Sum y = counts ? b[i] : 0;
    differences[lane] += (x - y) * (x - y);
    sizes[lane] += y * y;
    differing[lane] += x != y;
    nonfinite[lane] += !counts;
  };
  std::size_t i = 0;
  for (; i + Lanes <= a.size(); i += Lanes) {
    for (std::size_t lane = 0; lane < Lanes; ++lane) add(i + lane, lane);
  }
  for (; i < a.size(); ++i) add(i, 0);
  const auto total = [](const auto& lanes) {
    return std::accumulate(lanes.begin() + 1, lanes.end(), lanes[0]);
  };
  return {total(differences), total(sizes), total(differing), total(nonfinite)};
}

/// Within this range, no square in the sum has overflowed, and those that underflowed do not
/// matter.
bool is_safe_sum(double sum) { return sum > 1e-250 && sum < 1e250; }

}  // namespace

long double distance_between(const Numbers& a, const Numbers& b, std::size_t index) {
  const double x = a.values[index];
  const double y = b.values[index];
  if (!are_finite(x, y)) return same_value(x, y) ? 0 : infinity;
  return std::abs((static_cast<long double>(x) - y) + (a.remainder(index) - b.remainder(index)));
}

void Norms::add(std::span<const double> values, std::span<const double> reference) {
  const auto quick = vectorised([&] { return squares_of<double, 32>(values, reference); });
  if (is_safe_sum(quick.sizes) && (quick.differing == 0 || is_safe_sum(quick.differences))) {
    difference_squares_ += quick.differences;
    squares_ += quick.sizes;
  } else {
    const auto wide = squares_of<long double, 1>(values, reference);
    difference_squares_ += wide.differences;
    squares_ += wide.sizes;
  }
  for (std::size_t i = 0; quick.nonfinite != 0 && i < values.size(); ++i) {
    if (are_finite(values[i], reference[i]) || same_value(values[i], reference[i])) continue;
    has_unmatched_ = true;
    if (std::isfinite(reference[i]))
      unmatched_squares_ += static_cast<long double>(reference[i]) * reference[i];
  }
}

void Norms::add(const Numbers& values, const Numbers& reference) {
  add(values.values, reference.values);
  // Integers beyond 2^53 were counted above as their nearest doubles. This corrects the sum.
  for (std::size_t i = 0; i < std::max(values.remainders.size(), reference.remainders.size());
       ++i) {
    if (!are_finite(values.values[i], reference.values[i])) continue;
    const long double counted = static_cast<long double>(values.values[i]) - reference.values[i];
    const long double exact = distance_between(values, reference, i);
    difference_squares_ += exact * exact - counted * counted;
  }
}

void Norms::add(const Packing& packing, std::span<const double> values,
                std::span<const double> reference) {
  const auto is_real = [](const PackedNumber& number) { return number.element->format != nullptr; };
  if (std::all_of(packing.numbers.begin(), packing.numbers.end(), is_real))
    return add(values, reference);
  std::array<std::vector<double>, 2> reals;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_real(packing.numbers[i % packing.numbers.size()])) continue;
    reals[0].push_back(values[i]);
    reals[1].push_back(reference[i]);
  }
  add(reals[0], reals[1]);
}

double Norms::relative_among_finite() const {
  if (difference_squares_ == 0) return 0;
  const long double ratio = std::sqrt(difference_squares_ / squares_);
  return ratio <= largest_double ? static_cast<double>(ratio) : infinity;
}

}  // namespace clprec
