// Compiled once for each instruction set, with CLPREC_ISA naming it.
#include "reference/screen/estimators.hpp"

#undef FUNCTION
#define FUNCTION [[maybe_unused]] inline

namespace clprec::portable {
namespace {

#include "kernels/screen/constants.cl"

// clang-format off
namespace narrow {
constexpr bool WIDE = false;
#include "kernels/screen/real.cl"
#include "kernels/screen/algebraic.cl"
#include "kernels/screen/exponential.cl"
#include "kernels/screen/trigonometric.cl"
#include "kernels/screen/special.cl"
}  // namespace narrow

namespace wide {
constexpr bool WIDE = true;
#include "kernels/screen/real.cl"
#include "kernels/screen/algebraic.cl"
#include "kernels/screen/exponential.cl"
#include "kernels/screen/trigonometric.cl"
#include "kernels/screen/special.cl"
}  // namespace wide

#define CLPREC_ESTIMATES(X) \
  X(add) X(sub) X(mul) X(div) X(recip) X(fdim) X(fma) X(mad) X(sqrt) X(rsqrt) X(hypot) \
  X(ldexp) X(floor) X(ceil) X(trunc) X(rint) X(round) X(modf) X(fract) X(fmod) X(remainder) \
  X(quotient_bits) X(fabs) X(copysign) X(fmax) X(fmin) X(maxmag) X(minmag) X(nan) X(nextafter) \
  X(frexp) X(frexp_exponent) X(logb) X(ilogb) X(exp) X(exp2) X(exp10) X(expm1) X(sinh) X(cosh) \
  X(tanh) X(log) X(log2) X(log10) X(log1p) X(asinh) X(acosh) X(atanh) X(pow) X(powr) \
  X(reduced_powr) X(rootn) X(cbrt) X(sin) X(cos) X(tan) X(reduced_sin) X(reduced_cos) \
  X(reduced_tan) X(sinpi) X(cospi) X(tanpi) X(atan) X(atanpi) X(atan2) X(atan2pi) X(asin) \
  X(asinpi) X(acos) X(acospi) X(erf) X(erfc) X(tgamma) X(lgamma) X(gamma_sign)
// clang-format on

#define CLPREC_ENTRY(name) {#name, narrow::estimate_##name, wide::estimate_##name},
constexpr Estimator table[] = {CLPREC_ESTIMATES(CLPREC_ENTRY){}};

}  // namespace

const Estimator* CLPREC_ISA() { return table; }

}  // namespace clprec::portable
