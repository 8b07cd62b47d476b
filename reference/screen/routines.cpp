#include "reference/screen/routines.hpp"

#include <cmath>

#include "reference/screen/isa.hpp"

namespace clprec {

void apply(Routine routine, const double* x, const double* y, double* out, std::size_t count) {
#ifdef __x86_64__
  if (active_isa() == Isa::avx512) return sleef::avx512(routine, x, y, out, count);
  if (active_isa() == Isa::avx2) return sleef::avx2(routine, x, y, out, count);
#endif
  sleef::baseline(routine, x, y, out, count);
}

long double apply(Routine routine, long double x, long double y) {
  switch (routine) {
#define CLPREC_UNARY(name, accuracy) \
  case Routine::name:                \
    return name##l(x);
#define CLPREC_BINARY(name, accuracy) \
  case Routine::name:                 \
    return name##l(x, y);
    CLPREC_UNARY_ROUTINES(CLPREC_UNARY)
    CLPREC_BINARY_ROUTINES(CLPREC_BINARY)
  }
  __builtin_unreachable();
}

}  // namespace clprec
