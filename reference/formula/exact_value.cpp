#include "reference/formula/exact_value.hpp"

namespace clprec {

ExactValue to_exact_value(mpfr_srcptr number) {
  long exponent = 0;
  const double hi = mpfr_get_d_2exp(&exponent, number, MPFR_RNDN);
  Big rest(0, std::max<mpfr_prec_t>(mpfr_get_prec(number), 64));
  mpfr_mul_2si(rest.get(), number, -exponent, MPFR_RNDN);
  mpfr_sub_d(rest.get(), rest.get(), hi, MPFR_RNDN);
  return {ExactValue::State::settled, hi, rest.to_double(),
          static_cast<int>(std::clamp(exponent, -1000000L, 1000000L))};
}

}  // namespace clprec
