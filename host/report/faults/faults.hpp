// Groups a device's broken rules by their cause. docs/faults.md gives the rules of grouping.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// Sets the faults of each device from its results.
void find_faults(Run& run);

}  // namespace clprec
