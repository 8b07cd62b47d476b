// The sources in kernels/screen as C++: what the host and a device share of the screen.
#pragma once

#include "reference/numbers/format.hpp"

// They are inlined wherever they are used, so no copy with another instruction set can be linked
// in.
#define FUNCTION [[gnu::always_inline]] inline
#define TABLE constexpr
#define ROW const
#define MAYBE_UNUSED [[maybe_unused]]

namespace clprec::portable {

using ulong = std::uint64_t;
using uint = std::uint32_t;
static_assert(sizeof(long) == sizeof(ulong));

FUNCTION double as_double(ulong bits) { return __builtin_bit_cast(double, bits); }
FUNCTION ulong as_ulong(double value) { return __builtin_bit_cast(ulong, value); }
FUNCTION double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
FUNCTION double sqrt(double x) { return __builtin_sqrt(x); }

#include "kernels/screen/bits.cl"
#include "kernels/screen/draw.cl"
#include "kernels/screen/settle.cl"

/// One function of kernels/screen, in both precisions.
struct Estimator {
  const char* name;
  Estimate (*narrow)(double x, double y, double z, Layout layout);
  Estimate (*wide)(double x, double y, double z, Layout layout);
};

/// estimators.cpp, compiled without and with an fma instruction. A null name ends each list.
const Estimator* baseline();
const Estimator* avx2();

}  // namespace clprec::portable

namespace clprec {

constexpr portable::Layout layout_of(const Format& format) {
  return {format.bytes, format.precision, format.emax};
}

}  // namespace clprec
