// Judges a block of consecutive floats from its two ends, where the function is simple enough.
#pragma once

#include "reference/check/block_judge.hpp"

namespace clprec {

/// Most floats are so small or so large that over a whole block a function has one rounded value,
/// or is its argument. If that holds here and every width follows suit, adds outputs[i] to
/// tallies[i]. Otherwise returns false, and adds nothing.
/// With `needs_regions`, it leaves a block whose results break a rule.
bool settle_by_endpoints(const Rules& rules, const std::optional<PortableScreen>& portable_screen,
                         const InputBlock& inputs, std::span<const OutputBlock> outputs,
                         bool needs_regions, std::span<Tally> tallies);

}  // namespace clprec
