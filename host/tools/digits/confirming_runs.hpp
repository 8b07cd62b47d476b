// The further runs that tell whether an output misses the tolerance.
#pragma once

#include "host/tools/digits/measurement.hpp"

namespace clprec {

std::size_t most_confirming_runs(const DigitsConfig& config);

/// Sets each output's `miss_evidence`. With `widened` kernels, which compute in double inside, it
/// stops at the first output that misses.
void confirm_misses(Measurement& measurement, std::vector<OutputMoves>& outputs,
                    const std::set<std::string>& widened, bool moves_arguments);

}  // namespace clprec
