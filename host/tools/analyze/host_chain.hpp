// What the host does with results before it hands data back to the device.
#pragma once

#include "host/tools/analyze/recording.hpp"

namespace clprec {

/// Floating-point data that the host may have computed from a result, in its own precision.
struct ChainCut {
  /// The first launch after it.
  std::size_t launch;
  /// Such as "the argument alpha of axpy".
  std::string what;
};

struct HostChain {
  std::size_t round_trips = 0;
  std::vector<ChainCut> cuts;
};

/// Sets the workload's echoes. Throws InputError.
HostChain follow_host(Recording& recording);

}  // namespace clprec
