// Launches on a sweep's inputs that follow it: its failures again, and the data of its plot.
#pragma once

#include "host/sweep/sweep.hpp"

namespace clprec {

/// Runs the failing widths again, and sets `nondeterministic`. Call it before the search.
void run_failures_again(Launcher& launcher, const InputSet& inputs, const ProgressSink& progress,
                        std::span<CaseResult> results);

/// Sets `by_magnitude`, from a sample of the sweep's inputs.
void sample_by_magnitude(Launcher& launcher, const InputSet& inputs, const SweepSettings& settings,
                         std::span<CaseResult> results);

}  // namespace clprec
