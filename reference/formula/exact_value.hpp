// A real number to about 80 bits, with an exponent of any size.
#pragma once

#include <algorithm>

#include "reference/numbers/big.hpp"

namespace clprec {

struct ExactValue {
  enum class State : std::uint8_t {
    settled,
    /// Zero, or far below every double: no precision tells which. It is judged as zero.
    near_zero,
    unsettled,
    /// A division by zero, the root of a negative number or the like.
    undefined
  };

  State state = State::unsettled;
  /// The value is (hi + lo) * 2^exponent, with hi zero or from 0.5 to 1 in size.
  double hi = 0;
  double lo = 0;
  int exponent = 0;

  bool is_settled() const { return state == State::settled; }
  bool is_known() const { return state <= State::near_zero; }
  /// The value as a double, which may overflow or underflow.
  double value() const { return std::ldexp(hi, exponent); }

  /// This and `absolute_error` are infinite if `got` is not finite.
  double relative_error(double got) const {
    if (hi == 0 || !std::isfinite(got)) return got == 0 ? 0 : infinity;
    return std::abs(((std::ldexp(got, -exponent) - hi) - lo) / hi);
  }
  double absolute_error(double got) const {
    if (!std::isfinite(got)) return infinity;
    return std::abs((got - value()) - (std::isinf(value()) ? 0 : std::ldexp(lo, exponent)));
  }
};

ExactValue to_exact_value(mpfr_srcptr number);

}  // namespace clprec
