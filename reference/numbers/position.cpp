#include "reference/numbers/position.hpp"

namespace clprec {

std::optional<double> Position::rounded(const Format& format, Rounding mode) const {
  if (kind == Class::unknown) return std::nullopt;
  if (kind == Class::nan) return quiet_nan;
  const double sign = negative ? -1 : 1;
  if (kind == Class::infinite) return sign * infinity;

  const bool nearest = mode == Rounding::nearest_even;
  const bool down = truncates(mode, negative);
  const double overflow = sign * (down ? format.max() : infinity);
  if (whole > pow2(format.precision)) return overflow;

  // `whole` is already the nearest integer, ties to even.
  double units = whole;
  if (nearest) {
    if (low != high && (low <= -0.5 || high >= 0.5)) return std::nullopt;
  } else {
    const auto side = compare_offset(0);
    if (!side) return std::nullopt;
    units += down ? std::min(*side, 0) : std::max(*side, 0);
  }
  const double magnitude = scaled(units, ulp_exponent);
  return magnitude > format.max() ? overflow : sign * magnitude;
}

}  // namespace clprec
