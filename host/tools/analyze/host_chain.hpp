// What the host does with results before it hands data back to the device.
#pragma once

#include "host/tools/analyze/recording.hpp"

namespace clprec {

/// Floating-point data that the host may have computed from a result. The replay in double cannot
/// redo the host's arithmetic, so the chain from one launch's results to the next is cut there.
struct ChainCut {
  /// The number of the first launch that can see the data.
  std::size_t launch;
  /// Such as "the argument alpha of axpy".
  std::string what;
  /// The index of the write, fill or launch among the steps.
  std::size_t step;
};

struct HostChain {
  std::size_t round_trips = 0;
  std::vector<ChainCut> cuts;
};

/// Finds the cuts, and the results that the host hands back unchanged, which it stores in the
/// workload's `echoes`. Throws InputError.
HostChain follow_host(Recording& recording);

/// Whether every cut only fills a buffer whose content does not matter, such as an output: a replay
/// with other data there gives the same results. Throws InputError.
bool are_harmless(const std::vector<ChainCut>& cuts, const Recording& recording,
                  const Target& target);

}  // namespace clprec
