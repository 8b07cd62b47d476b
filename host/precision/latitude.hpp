// How far OpenCL lets a device's result of one operation lie from the exact one.
#pragma once

#include "reference/spec/function.hpp"

namespace clprec {

/// The error may be `ulps`, and an absolute error besides. That is `factor` times the largest
/// operand to the power `degree`, but at least `least_absolute`.
struct Latitude {
  double ulps = 0;
  double least_absolute = 0;
  double factor = 0;
  int degree = 0;
  /// OpenCL sets no bound, so the figures are an assumption: half of the digits may be wrong, as in
  /// half_sin, and so may whatever relaxed math allows in absolute terms.
  bool is_assumed = false;

  bool is_none() const { return ulps == 0 && least_absolute == 0 && factor == 0; }
};

/// From the catalogue's bound in the full profile, for the overload of `function` whose first
/// argument has this type and number of lanes.
Latitude latitude_of(const Function& function, const Format& format, int lanes);

/// Whether a device may round the function's product before it adds, as for mad.
bool may_round_twice(const Function& function);

}  // namespace clprec
