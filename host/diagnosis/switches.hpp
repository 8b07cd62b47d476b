// The kinds of cause that a difference can have, and the changes to a build that test for some.
#pragma once

#include "host/model/status.hpp"

namespace clprec {

enum class CauseKind : std::uint8_t {
  // The first six each have an entry in `switches`, in this order.
  contraction,
  subnormals,
  division_sqrt,
  double_constants,
  optimisation,
  fast_math,

  nondeterminism,
  barrier_divergence,
  work_group_size,
  built_in,
  miscompilation,
  unexplained,
  precision,
  out_of_range_cast,
};

constexpr std::string_view name_of(CauseKind kind) {
  return name_in(
      std::array{"contraction", "subnormals", "division-sqrt", "double-constants", "optimisation",
                 "fast-math", "nondeterminism", "barrier-divergence", "work-group-size", "built-in",
                 "miscompilation", "unexplained", "precision", "out-of-range-cast"},
      kind);
}

/// A change to how the kernel is built.
struct BuildSwitch {
  CauseKind kind;
  /// A build option, or else a line of source.
  std::string_view text;
  /// What it means if the switch changes the result, as a clause.
  std::string_view meaning;
  /// Whether a device may legally behave in this way without the switch.
  bool is_legal;
};

inline constexpr auto switches = std::to_array<BuildSwitch>({
    {CauseKind::contraction, "#pragma OPENCL FP_CONTRACT OFF",
     "the compiler fuses a product and a sum", true},
    {CauseKind::subnormals, "-cl-denorms-are-zero",
     "subnormal values occur, which a device may flush", true},
    {CauseKind::division_sqrt, "-cl-fp32-correctly-rounded-divide-sqrt",
     "float division or sqrt is not correctly rounded", true},
    {CauseKind::double_constants, "-cl-single-precision-constant",
     "a constant without the suffix f makes float arithmetic double", true},
    {CauseKind::optimisation, "-cl-opt-disable", "the optimiser changes results", true},
    {CauseKind::fast_math, "-cl-fast-relaxed-math",
     "the compiler takes the liberties that fast math gives it", false},
});

constexpr const BuildSwitch& switch_for(CauseKind kind) {
  return switches.at(static_cast<std::size_t>(kind));
}

}  // namespace clprec
