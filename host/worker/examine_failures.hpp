// Finds out where a failing case fails. A sweep keeps only the first few witnesses of each rule,
// and one function can have a fault near overflow and another near underflow.
#pragma once

#include "host/worker/sweep.hpp"

namespace clprec {

/// Runs the failing widths on the hard inputs and some random ones again, and adds a witness for
/// each rule and region that has none. Throws AuditError.
void witness_each_region(Launcher& launcher, const InputSet& inputs, const SweepSettings& settings,
                         const ProgressSink& progress, std::span<CaseResult> results);

/// Keeps the first of `found` for each rule and region that `known` lacks.
void keep_new_kinds(std::span<const Witness> known, std::vector<Witness>& found);

}  // namespace clprec
