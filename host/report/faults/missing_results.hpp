// The cases that a driver's hang or crash left without results, as faults.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

bool is_hang_or_crash(const CaseResult& result);

/// One for the hangs, and one for the crashes, of each family of functions.
std::vector<Fault> hang_and_crash_faults(const DeviceResult& device);

}  // namespace clprec
