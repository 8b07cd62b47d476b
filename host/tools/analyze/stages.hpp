// Whether the error that is measured after a cut of the chain is a real one.
#pragma once

#include "host/tools/analyze/host_chain.hpp"

namespace clprec {

/// The outputs that depend on what the device used or computed before a read which a cut follows.
/// There, the reference mixes its own values with data that the host computed from float's, such as
/// a step size, and so can stray where neither a program in float nor one in double would. The
/// other outputs come from stages that start afresh, such as frames. Throws InputError.
std::set<std::string> outputs_that_span_cuts(const std::vector<ChainCut>& cuts,
                                             const Recording& recording, const Target& target);

}  // namespace clprec
