// The launches that store a new NaN or infinity.
#pragma once

#include "host/tools/analyze/passes.hpp"

namespace clprec {

/// For each kernel that turns an element into a NaN or an infinity, the first launch that does so,
/// in the order of those launches. The very first event may be harmless. Throws WorkerLost.
std::vector<LaunchEvent> nonfinite_events(const Recording& recording, const Target& target,
                                          const Pass& pass, Reals reals);

}  // namespace clprec
