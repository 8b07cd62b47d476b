// The arguments of a call as MPFR numbers, and adapters from MPFR's functions to Output::exact.
#pragma once

#include "reference/numbers/big.hpp"
#include "reference/spec/call.hpp"

namespace clprec {

struct ExactCall {
  mpfr_srcptr x;
  mpfr_srcptr y;
  mpfr_srcptr z;
  Call plain;
};

template <auto Routine>
int unary(Big& result, const ExactCall& call) {
  return Routine(result.get(), call.x, MPFR_RNDZ);
}

template <auto Routine>
int binary(Big& result, const ExactCall& call) {
  return Routine(result.get(), call.x, call.y, MPFR_RNDZ);
}

template <auto Routine>
int with_integer(Big& result, const ExactCall& call) {
  return Routine(result.get(), call.x, static_cast<long>(call.plain.y), MPFR_RNDZ);
}

/// Enough bits to hold, exactly, any sum of a few products of `degree` values of the format.
constexpr mpfr_prec_t exact_precision(const Format& format, int degree) {
  return degree * (format.emax - format.least_ulp_exponent() + 8);
}

/// Adds a * b to `sum`, which must have exact_precision(format, 2).
inline void add_product(Big& sum, double a, double b) {
  Big product(a, 2 * binary64.precision);
  mpfr_mul_d(product.get(), product.get(), b, MPFR_RNDN);
  mpfr_add(sum.get(), sum.get(), product.get(), MPFR_RNDN);
}

inline int set(Big& result, const Big& value) {
  return mpfr_set(result.get(), value.get(), MPFR_RNDZ);
}

/// For a result that a double holds exactly.
inline int set(Big& result, double value) { return mpfr_set_d(result.get(), value, MPFR_RNDZ); }

}  // namespace clprec
