// An owning MPFR number, and the step from an MPFR result to a Position.
#pragma once

#include <mpfr.h>

#include "reference/numbers/position.hpp"

namespace clprec {

class Big {
 public:
  /// Leaves 74 bits below the last place of a double.
  static constexpr mpfr_prec_t working_precision = 127;

  explicit Big(double value = 0, mpfr_prec_t precision = working_precision);
  ~Big() { mpfr_clear(value_); }
  Big(const Big&) = delete;
  Big& operator=(const Big&) = delete;

  mpfr_ptr get() { return value_; }
  mpfr_srcptr get() const { return value_; }
  double to_double() const { return mpfr_get_d(value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

/// The position of the real number that MPFR rounded toward zero to `truncated`, returning
/// `ternary`. The ternary value tells tanh(1e30) from 1 and exp(-1e300) from 0, which no
/// precision could. Overwrites `truncated`.
Position locate(const Format& format, Big& truncated, int ternary);

/// Gives the calling thread the arithmetic that the judge assumes: round to nearest, subnormals
/// kept. A driver may leave another state behind after any call.
void reset_floating_point_environment();

/// Frees MPFR's caches for the calling thread. Call it before a thread ends.
void release_thread_caches();

}  // namespace clprec
