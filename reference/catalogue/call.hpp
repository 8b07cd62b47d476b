// One call of a built-in, with all that its right result depends on.
#pragma once

#include <optional>

#include "reference/catalogue/mode.hpp"
#include "reference/numbers/column.hpp"

namespace clprec {

/// What a device says about one floating-point type, and how the program was built.
struct Traits {
  bool embedded = false;
  bool subnormals = true;
  bool inf_nan = true;
  Rounding rounding = Rounding::nearest_even;
  /// FP_ILOGB0 and FP_ILOGBNAN. Without them, either legal value passes.
  std::optional<int> ilogb_zero{};
  std::optional<int> ilogb_nan{};
  Mode mode = Mode::standard;
  /// The program is OpenCL C 2.0 or later. Before that, relaxed math has no bounds.
  bool has_relaxed_bounds = true;
};

/// A double holds every argument exactly, integers too. Unused arguments are zero.
using Arguments = std::array<double, max_arguments>;
using Results = std::array<double, max_outputs>;

template <class Real>
struct CallOf {
  Real x;
  Real y;
  Real z;
  const Format& format;
  const Traits& traits;
};

using Call = CallOf<double>;

}  // namespace clprec
