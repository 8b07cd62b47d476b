// Where a real number lies among the values of a format.
#pragma once

#include <algorithm>
#include <optional>

#include "reference/numbers/format.hpp"

namespace clprec {

/// A real number r, measured in its own ulps: |r| = (whole + offset) * 2^ulp_exponent, where
/// `whole` is an integer and low <= offset <= high.
///
/// The ulp is that of OpenCL C 7.4: the gap between the two finite values around r, or else
/// between the two nearest to it. So a power of two takes the gap below it, zero and the
/// subnormals share the least gap, and past the largest value the gap stops growing.
///
/// MPFR gives low == high, rounded to odd. Every threshold of a verdict is a multiple of a
/// quarter ulp, and a value rounded to odd compares with those as the real number does. The
/// screen gives an interval, which may leave a comparison open.
struct Position {
  enum class Class : std::uint8_t { finite, infinite, nan, unknown };

  /// Stands for any nonzero offset that is smaller still.
  static constexpr double least_offset = 0x1p-1000;

  Class kind = Class::unknown;
  bool negative = false;
  int ulp_exponent = 0;
  double whole = 0;
  double low = 0;
  double high = 0;

  bool is_zero() const { return kind == Class::finite && whole == 0 && high == 0; }

  /// The sign of offset - point, if the interval decides it.
  std::optional<int> compare_offset(double point) const {
    if (low > point) return 1;
    if (high < point) return -1;
    if (low == high) return 0;
    return std::nullopt;
  }

  /// r, rounded once, if the interval decides it.
  std::optional<double> rounded(const Format& format, Rounding mode) const;

  /// The position of a zero, an infinity or a NaN.
  static Position of_special(const Format& format, double value) {
    const Class kind = value == 0 ? Class::finite : Class::infinite;
    return {std::isnan(value) ? Class::nan : kind, std::signbit(value),
            format.least_ulp_exponent()};
  }
};

/// The ulp exponent of the numbers in (2^binade, 2^(binade+1)].
constexpr int ulp_exponent_of(const Format& format, long binade) {
  return static_cast<int>(std::clamp<long>(binade, format.emin, format.emax)) - format.precision +
         1;
}

}  // namespace clprec
