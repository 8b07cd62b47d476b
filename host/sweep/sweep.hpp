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
                              const InputSet& inputs, bool use_screen,
                              const ProgressSink& progress);

/// The one call of `job.lanes`.
CaseResult evaluate(Session& session, const cl::Program& program, const Job& job);

}  // namespace clprec
