// Tells a failure that repeats from one that comes and goes.
#pragma once

#include "host/worker/sweep.hpp"

namespace clprec {

/// Runs the failing widths again, and sets `nondeterministic`. Call it before the search.
void run_failures_again(Launcher& launcher, const InputSet& inputs, const ProgressSink& progress,
                        std::span<CaseResult> results);

}  // namespace clprec
