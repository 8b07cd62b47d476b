#include "reference/screen/sieve.hpp"

#include "reference/numbers/isa.hpp"
#include "reference/numbers/widen.hpp"
#include "reference/spec/error_bins.hpp"

namespace clprec {
namespace {

/// The reciprocal of a format's ulp at a magnitude, in operations that vectorise.
class PerUlp {
 public:
  explicit PerUlp(const Format& format)
      : least_(format.min_normal()),
        most_(format.max()),
        exponents_(static_cast<Bits>(2 * binary64.emax + format.precision - 1) << 52) {}

  double operator()(double magnitude) const {
    const double clamped = std::min(most_, std::max(least_, magnitude));
    return std::bit_cast<double>(exponents_ -
                                 (std::bit_cast<Bits>(clamped) & binary64.infinity_bits()));
  }

 private:
  double least_;
  double most_;
  Bits exponents_;
};

/// All ones, which as a byte is `unsettled`, unless the condition holds. GCC 12 leaves a loop
/// scalar on AVX2 if && or ?: joins conditions on integers and on reals.
std::uint64_t unless(bool condition) { return static_cast<std::uint64_t>(condition) - 1; }

std::uint64_t unless_same_sign(double a, double b) {
  return 0 - ((std::bit_cast<Bits>(a) ^ std::bit_cast<Bits>(b)) >> 63);
}

/// Sets bins[i] to bin(got[i], estimates[i]). A NaN for a NaN is always right.
template <class Element, class Bin>
void mark(const double* estimates, const std::byte* got, std::size_t count, std::uint8_t* bins,
          Bin bin) {
  vectorised([=] {
    for (std::size_t i = 0; i < count; ++i) {
      const double value = widen(load<Element>(got, i));
      const double estimate = estimates[i];
      const std::uint64_t found = bin(value, estimate);
      bins[i] = static_cast<std::uint8_t>(
          found & (unless(std::isnan(value)) | unless(std::isnan(estimate))));
    }
  });
}

/// Once an error of half an ulp is known, it is enough that a float is the rounded estimate.
/// Returns how many are not.
std::size_t mark_rounded_floats(const double* estimates, const std::byte* got, std::size_t count,
                                std::uint8_t* bins) {
  static_assert(Screen::batch_margin * 0x1p24 < error_quantum / 2);
  return vectorised([=] {
    std::uint32_t left = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const auto bits = load<std::uint32_t>(got, i);
      const auto rounded = static_cast<float>(estimates[i]);
      const bool both_nan = std::isnan(std::bit_cast<float>(bits)) && std::isnan(rounded);
      const std::uint32_t other = bits == std::bit_cast<std::uint32_t>(rounded) || both_nan ? 0 : 1;
      bins[i] = static_cast<std::uint8_t>(0 - other);
      left += other;
    }
    return left;
  });
}

/// Measures each error against the estimate.
template <class Element>
void mark_by_error(const Rules& rules, double margin, double worst, const double* estimates,
                   const std::byte* got, std::size_t count, std::uint8_t* bins) {
  const Format& format = rules.format;
  const double top = pow2(format.precision);
  // In ulps. The second term covers the rounding of errors up to 2^13.
  const double slack = margin * top + 0x1p-38;
  const double unranked = worst + error_quantum / 2;
  const double rounded_limit = std::min(0.5, unranked) - slack;
  const double inexact_limit = std::min(rules.tolerance(), unranked) - slack;
  // Near a power of two this takes the smaller ulp, which can only overstate the error.
  const double shrink = 1 - std::max(2 * margin, 0x1p-52);
  const double overflow = (top - 0.5) * pow2(format.greatest_ulp_exponent()) / shrink;
  const PerUlp per_ulp_at(format);
  mark<Element>(estimates, got, count, bins, [=](double value, double estimate) {
    const double magnitude = std::abs(estimate);
    const double per_ulp = per_ulp_at(magnitude * shrink);
    const double error = std::abs(value - estimate) * per_ulp;
    const std::uint64_t unless_overflow =
        unless(std::abs(value) == infinity) | unless(magnitude > overflow);
    const std::uint64_t rounded =
        (unless(error < rounded_limit) & unless_overflow) | unless_same_sign(value, estimate);

    // A value that the format cannot hold is not prescribed, and this far from one, `shrink` has
    // not crossed a power of two. A zero may be a flush, or have the wrong sign.
    const double units = magnitude * per_ulp;
    const std::uint64_t bin = unclamped_bin_of(error + slack);
    const std::uint64_t inexact = bin | unless(std::abs(units - std::rint(units)) > 4 * slack) |
                                  unless(value != 0) | unless(error < inexact_limit) |
                                  unless(bin == unclamped_bin_of(error - slack));
    return rounded & inexact;
  });
}

/// Marks, by their error, the few floats that mark_rounded_floats left, gathered side by side.
void mark_left_by_error(const Rules& rules, double margin, double worst, const double* estimates,
                        const std::byte* got, std::size_t count, std::uint8_t* bins) {
  constexpr Bits low_bits = 0x0101010101010101U;
  std::array<std::uint8_t, block_size> marks;
  std::fill(std::copy_n(bins, count, marks.begin()), marks.end(), 0);
  const std::byte* bytes = std::as_bytes(std::span(marks)).data();
  std::array<std::uint16_t, block_size> places;
  std::array<double, block_size> some_estimates;
  std::array<std::byte, 4 * block_size> some_got;
  std::size_t left = 0;
  for (std::size_t first = 0; first < count; first += 64) {
    // Bit 8 b + k stands for byte b of the kth eight. A branch for each byte would be slow.
    Bits mask = 0;
    for (std::size_t k = 0; k < 8; ++k) mask |= load<Bits>(bytes, first / 8 + k) & low_bits << k;
    for (; mask != 0; mask &= mask - 1, ++left) {
      const auto bit = static_cast<std::size_t>(std::countr_zero(mask));
      const std::size_t i = first + bit % 8 * 8 + bit / 8;
      places[left] = static_cast<std::uint16_t>(i);
      some_estimates[left] = estimates[i];
      store(some_got.data(), left, load<std::uint32_t>(got, i));
    }
  }
  if (left == 0) return;
  // A loop's last, partial round is scalar, and slower than a whole one.
  std::size_t padded = left;
  for (; padded % 16 != 0; ++padded) {
    some_estimates[padded] = 0;
    store(some_got.data(), padded, std::uint32_t{0});
  }
  mark_by_error<std::uint32_t>(rules, margin, worst, some_estimates.data(), some_got.data(), padded,
                               marks.data());
  for (std::size_t k = 0; k < left; ++k) bins[places[k]] = marks[k];
}

/// Rounds each estimate in a direction. The estimate must be exact or rounded to odd.
template <class Element>
void mark_directed(const Rules& rules, double worst, const double* estimates, const std::byte* got,
                   std::size_t count, std::uint8_t* bins) {
  const Format& format = rules.format;
  const double slack = pow2(format.precision - 51);
  const double unranked = worst + error_quantum / 2 - slack;
  const double most = format.max();
  const double below_beyond = std::nextafter(pow2(format.emax + 1), 0);
  const PerUlp per_ulp_at(format);
  const double cut_positive = truncates(rules.rounding, false) ? 1 : 0;
  const double cut_negative = truncates(rules.rounding, true) ? 1 : 0;
  const std::uint64_t unless_kept = unless(!rules.flushes_results);
  mark<Element>(estimates, got, count, bins, [=](double value, double estimate) {
    const double magnitude = std::abs(estimate);
    const double cut = estimate < 0 ? cut_negative : cut_positive;
    const double per_ulp = per_ulp_at(magnitude);
    const double units = magnitude * per_ulp;
    const double whole = cut != 0 ? std::floor(units) : std::ceil(units);
    const std::uint64_t unless_overflow = unless(magnitude > (cut != 0 ? below_beyond : most));
    const double ceiling = ((cut != 0) & (magnitude < infinity)) ? most : infinity;
    const std::uint64_t overflowed =
        unless_overflow | unless(std::abs(value) == ceiling) | unless(0 < unranked);
    const double error = std::abs(whole - units);
    const std::uint64_t bin = unclamped_bin_of(error + slack);
    const std::uint64_t may_be_flush = unless_kept & unless(value != 0) & unless(bin == 0);
    const std::uint64_t in_range =
        bin | ~unless_overflow | unless(std::abs(value) * per_ulp == whole) |
        unless(error < unranked) | unless(bin == unclamped_bin_of(error - slack)) | may_be_flush;
    return (overflowed & in_range) | unless_same_sign(value, estimate);
  });
}

/// Whether each result is the estimate itself.
void mark_equal(Kind kind, const Format& format, const double* estimates, const std::byte* got,
                std::size_t count, std::uint8_t* bins) {
  if (is_integral(kind) && size_of(kind, format) == 8) {  // Neighbours share a double.
    for (std::size_t i = 0; i < count; ++i)
      bins[i] = load<Bits>(got, i) == encode(kind, format, estimates[i]) ? 0 : unsettled;
    return;
  }
  with_element(kind, format, [&](auto element) {
    mark<decltype(element)>(estimates, got, count, bins, [](double value, double estimate) {
      return std::bit_cast<Bits>(value) == std::bit_cast<Bits>(estimate) ? 0 : unsettled;
    });
  });
}

}  // namespace

bool can_sieve(const Rules& rules, const Output& output, double worst) {
  if (worst < 0 || rules.function.returns_quiet_nan) return false;
  if (rules.format.narrow() || output.screen.accuracy == Screen::Accuracy::exact) return true;
  // The host's own double result says nothing of the error but that it is at most half an ulp.
  return output.screen.accuracy == Screen::Accuracy::rounded &&
         rules.rounding == Rounding::nearest_even && worst >= 0.5;
}

void sieve(const Rules& rules, const Output& output, const double* estimates, const std::byte* got,
           std::size_t count, double worst, std::uint8_t* bins) {
  const Screen::Accuracy accuracy = output.screen.accuracy;
  const bool nearest = rules.rounding == Rounding::nearest_even;
  if ((accuracy == Screen::Accuracy::exact && !rules.function.converts) || !rules.format.narrow()) {
    return mark_equal(output.kind, rules.format, estimates, got, count, bins);
  }
  const double margin = accuracy == Screen::Accuracy::approximate ? Screen::batch_margin : 0;
  if (nearest && rules.format.type == Type::f32 && worst >= 0.5) {
    const std::size_t left = mark_rounded_floats(estimates, got, count, bins);
    if (left == 0 || rules.bound.allows_one_value()) return;
    if (left < count / 2)
      return mark_left_by_error(rules, margin, worst, estimates, got, count, bins);
  }
  const auto mark_as = [&](auto element) {
    using Element = decltype(element);
    if (nearest) return mark_by_error<Element>(rules, margin, worst, estimates, got, count, bins);
    mark_directed<Element>(rules, worst, estimates, got, count, bins);
  };
  rules.format.type == Type::f32 ? mark_as(std::uint32_t{}) : mark_as(std::uint16_t{});
}

void sieve_wrong(const Rules& rules, const double* estimates, const std::byte* got,
                 std::size_t count, double worst, std::uint8_t* bins) {
  const Format& format = rules.format;
  const double tolerance = std::max(rules.tolerance(), 0.5);
  const PerUlp per_ulp_at(format);
  const auto pass = [=](auto element) {
    vectorised([=] {
      for (std::size_t i = 0; i < count; ++i) {
        const double value = widen(load<decltype(element)>(got, i));
        const double magnitude = std::abs(estimates[i]);
        const double per_ulp = per_ulp_at(magnitude * (1 - 0x1p-43));
        const double error = std::abs(value - estimates[i]) * per_ulp;
        const double slack = (magnitude * per_ulp + error) * (2 * Screen::batch_margin);
        const std::uint64_t bin =
            std::min<std::uint64_t>(unclamped_bin_of(error + slack), histogram_bins - 1);
        const bool certain = per_ulp == per_ulp_at(magnitude * (1 + 0x1p-43)) && magnitude > 0 &&
                             magnitude < 0x1p800 && value != 0 && error - slack > tolerance &&
                             error + slack <= worst && bin <= unclamped_bin_of(error - slack);
        const std::uint64_t found = certain                                          ? too_far + bin
                                    : std::isnan(estimates[i]) && !std::isnan(value) ? missing_nan
                                                                                     : unsettled;
        bins[i] = bins[i] == unsettled ? static_cast<std::uint8_t>(found) : bins[i];
      }
    });
  };
  format.type == Type::f32 ? pass(std::uint32_t{}) : pass(std::uint16_t{});
}

void leave_special_operands(double least_kept, const double* operands, std::size_t count,
                            std::uint8_t* bins) {
  vectorised([=] {
    for (std::size_t i = 0; i < count; ++i) {
      const double size = std::abs(operands[i]);
      const bool special =
          size == 0 || size == 1 || size == 2 || size == infinity || size < least_kept;
      bins[i] = special && bins[i] >= too_far && bins[i] <= missing_nan ? unsettled : bins[i];
    }
  });
}

void leave_small_operands(double least, const double* operands, std::size_t count,
                          std::uint8_t* bins) {
  vectorised([=] {
    for (std::size_t i = 0; i < count; ++i) {
      bins[i] = std::abs(operands[i]) < least && bins[i] != 0 ? unsettled : bins[i];
    }
  });
}

}  // namespace clprec
