// The arguments of a call as MPFR numbers, and adapters from MPFR's functions to Output::exact.
#pragma once

#include "reference/catalogue/call.hpp"
#include "reference/numbers/big.hpp"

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

/// For a result that a double holds exactly.
inline int set(Big& result, double value) { return mpfr_set_d(result.get(), value, MPFR_RNDZ); }

}  // namespace clprec
