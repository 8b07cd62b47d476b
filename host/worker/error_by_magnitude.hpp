// The data of the report's plot of error against the first argument's magnitude.
#pragma once

#include "host/worker/sweep.hpp"

namespace clprec {

/// Sets `by_magnitude`, from a sample of the sweep's inputs.
void sample_by_magnitude(Launcher& launcher, const InputSet& inputs, const SweepSettings& settings,
                         std::span<CaseResult> results);

}  // namespace clprec
