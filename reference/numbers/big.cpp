#include "reference/numbers/big.hpp"

#include <cfenv>

namespace clprec {
namespace {

double to_odd_double(const Big& value) {
  if (mpfr_zero_p(value.get()) != 0) return 0;
  const double truncated = mpfr_get_d(value.get(), MPFR_RNDZ);
  if (std::abs(truncated) < Position::least_offset) {
    return std::copysign(Position::least_offset, truncated);
  }
  const Bits sticky = mpfr_cmp_d(value.get(), truncated) != 0 ? 1 : 0;
  return std::bit_cast<double>(std::bit_cast<Bits>(truncated) | sticky);
}

}  // namespace

Big::Big(double value, mpfr_prec_t precision) {
  mpfr_init2(value_, precision);
  mpfr_set_d(value_, value, MPFR_RNDN);
  // mpfr_set_d leaves the sign of a NaN open, and copysign reads it.
  if (std::isnan(value)) mpfr_setsign(value_, value_, std::signbit(value), MPFR_RNDN);
}

Position locate(const Format& format, Big& truncated, int ternary) {
  mpfr_ptr r = truncated.get();
  if (mpfr_regular_p(r) == 0) {
    Position special = Position::of_special(format, truncated.to_double());
    if (special.is_zero() && ternary != 0) {  // Below even MPFR's range.
      special.negative = ternary > 0;
      special.low = special.high = Position::least_offset;
    }
    return special;
  }

  Position position{Position::Class::finite, mpfr_signbit(r) != 0};
  mpfr_abs(r, r, MPFR_RNDN);
  const long exponent = mpfr_get_exp(r) - 1;
  const bool power_of_two = ternary == 0 && mpfr_min_prec(r) == 1;
  position.ulp_exponent = ulp_exponent_of(format, power_of_two ? exponent - 1 : exponent);
  if (exponent - position.ulp_exponent > binary64.emax) {
    position.whole = largest_double;  // Errors are capped here.
    return position;
  }

  // One more bit, set if anything was cut off, rounds r to odd.
  mpfr_prec_round(r, mpfr_get_prec(r) + 1, MPFR_RNDN);
  if (ternary != 0) mpfr_nextabove(r);
  mpfr_mul_2si(r, r, -position.ulp_exponent, MPFR_RNDA);

  Big whole(0, binary64.precision);
  mpfr_rint(whole.get(), r, MPFR_RNDN);
  position.whole = std::min(whole.to_double(), largest_double);
  mpfr_sub_d(r, r, position.whole, MPFR_RNDN);
  position.low = position.high = to_odd_double(truncated);
  return position;
}

void reset_floating_point_environment() { std::fesetenv(FE_DFL_ENV); }

void release_thread_caches() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }

}  // namespace clprec
