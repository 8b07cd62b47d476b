// Runs one job on an open device and judges it.
#pragma once

#include <functional>

#include "host/results/result.hpp"
#include "host/sweep/session.hpp"

namespace clprec {

/// Told the share of the job that is done. Called often, from any thread.
using ProgressSink = std::function<void(double)>;

/// The cores that this process may use.
unsigned available_cores();

/// One result for each width. A failed audit gives results with status `error`. Throws cl::Error.
std::vector<CaseResult> sweep(Session& session, const cl::Program& program, const Job& job,
                              const InputSet& inputs, const SweepSettings& settings,
                              const ProgressSink& progress);

/// The one call of `job.lanes`, made by `job.launch_size` work-items. Where they disagree, a wrong
/// result is the one reported.
CaseResult evaluate(Session& session, const cl::Program& program, const Job& job);

/// Nanoseconds a value, at the job's first width: on `inputs`, or without them on arguments from
/// 0.25 to 1, since the hard inputs would time a function's slowest paths.
double time_kernel(Session& session, const cl::Program& program, const Job& job,
                   const InputSet* inputs);

}  // namespace clprec
