// Floats from the host that are all whole numbers. Like integers, they count as its decisions.
#pragma once

#include "host/tools/analyze/host_chain.hpp"

namespace clprec {

/// Removes each cut that is a write of whole numbers, if there are too many for chance: arithmetic
/// on rounded results would have left fractions. Throws InputError.
void drop_writes_of_whole_numbers(const Recording& recording, std::vector<ChainCut>& cuts);

}  // namespace clprec
