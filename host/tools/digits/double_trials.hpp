// Runs the program with kernels in double inside, to learn whether that is enough.
#pragma once

#include "host/tools/digits/measurement.hpp"

namespace clprec {

std::size_t most_runs_of_trials(const DigitsConfig& config);

/// Sets the findings' `trials`, `need` and `conclusion`. Their lines must be ranked.
void try_double_inside(Measurement& measurement, DigitsFindings& findings);

}  // namespace clprec
