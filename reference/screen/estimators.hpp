// The estimators of kernels/math and the verdict of kernels/screen, compiled as C++.
#pragma once

#include "reference/numbers/portable.hpp"

namespace clprec::portable {

// clang-format off
#include "kernels/screen/settle.cl"
#include "kernels/screen/curves.cl"
#include "kernels/screen/full_rules.cl"
// clang-format on

/// One function of kernels/math, at the two levels that the screens use.
struct Estimator {
  const char* name;
  Estimate (*narrow)(double x, double y, double z, Layout layout);
  Estimate (*wide)(double x, double y, double z, Layout layout);
};

/// estimators.cpp, compiled without and with an fma instruction. Indexed by estimators::Id.
const Estimator* baseline();
const Estimator* avx2();

}  // namespace clprec::portable
