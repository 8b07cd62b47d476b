// The runs with far larger noise. They look for an error which every rounding shares, and for
// counts that are at a limit.
#pragma once

#include "host/tools/digits/limit_test.hpp"
#include "host/tools/digits/measurement.hpp"
#include "host/tools/digits/shared_error.hpp"

namespace clprec {

/// One without noise sets the time limit for the others, in which a loop may never end. The least
/// noise gets two pairs, and the last pair is shaken and shaken back.
inline constexpr std::size_t usual_amplified_runs = 1 + 4;
inline constexpr std::size_t most_amplified_runs =
    1 + 2 * (2 + amplitudes.size() + shaking_widths.size());

/// Sets `shared`, `responses`, `limit_suspects` and `failure_with_noise` in each output. Those are
/// of the code with `widened` in double inside. A program that checks its results may fail with
/// such noise. The numbers that it has written still count.
void look_for_shared_errors(Measurement& measurement, std::vector<OutputMoves>& outputs,
                            const std::set<std::string>& widened);

}  // namespace clprec
