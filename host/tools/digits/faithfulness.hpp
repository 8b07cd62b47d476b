// Checks that the rewritten kernels compute what the program's own do.
#pragma once

#include "host/tools/digits/measurement.hpp"

namespace clprec {

inline constexpr std::size_t most_runs_of_check = 7;

/// Runs the program with random rounding off, and compares that with the plain run, whose traffic
/// is given. Sets the measurement's `fuses` and `unrounded`, and the findings'
/// `faithfulness`. If the check fails, it sets their `problem`.
void check_rewriting(Measurement& measurement, const DeviceTraffic& plain,
                     DigitsFindings& findings);

}  // namespace clprec
