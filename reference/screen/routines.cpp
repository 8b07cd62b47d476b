#include "reference/screen/routines.hpp"

#include "reference/numbers/isa.hpp"

namespace clprec {

void apply(Routine routine, const double* x, const double* y, double* out, std::size_t count) {
#ifdef __x86_64__
  if (active_isa() == Isa::avx512) return sleef::avx512(routine, x, y, out, count);
  if (active_isa() == Isa::avx2) return sleef::avx2(routine, x, y, out, count);
#endif
  sleef::baseline(routine, x, y, out, count);
}

}  // namespace clprec
