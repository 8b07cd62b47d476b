// The library routines that screens are built from: SLEEF over arrays of doubles.
#pragma once

#include <cstddef>

// Each routine, with the accuracy class of the SLEEF variant (u35 is within 3.5 ulp).
// clang-format off
#define CLPREC_UNARY_ROUTINES(X) \
  X(sin, u35) X(cos, u35) X(tan, u35) X(asin, u35) X(acos, u35) X(atan, u35) \
  X(sinh, u35) X(cosh, u35) X(tanh, u35) X(asinh, u10) X(acosh, u10) X(atanh, u10) \
  X(exp, u10) X(exp2, u35) X(exp10, u35) X(expm1, u10) \
  X(log, u35) X(log2, u35) X(log10, u10) X(log1p, u10) \
  X(cbrt, u35) X(erf, u10) X(erfc, u15) X(tgamma, u10)
#define CLPREC_BINARY_ROUTINES(X) X(atan2, u35) X(hypot, u35) X(pow, u10)
// clang-format on

namespace clprec {

enum class Routine : unsigned char {
#define CLPREC_NAME(name, accuracy) name,
  CLPREC_UNARY_ROUTINES(CLPREC_NAME) CLPREC_BINARY_ROUTINES(CLPREC_NAME)
#undef CLPREC_NAME
};

/// Unary routines ignore y. `out` may be `x`.
void apply(Routine routine, const double* x, const double* y, double* out, std::size_t count);

/// sleef_loops.cpp, compiled once for each instruction set.
namespace sleef {
void baseline(Routine routine, const double* x, const double* y, double* out, std::size_t count);
void avx2(Routine routine, const double* x, const double* y, double* out, std::size_t count);
void avx512(Routine routine, const double* x, const double* y, double* out, std::size_t count);
}  // namespace sleef

}  // namespace clprec
