// --impl FILE.cl:PREFIX*: which of a user's functions stands for which case.
#pragma once

#include "host/runner/run_plan.hpp"

namespace clprec {

/// Keeps the cases that the library has a function for, and lists its other functions in the run.
/// Throws Untestable if it has none, or lacks one that --function names.
void use_library(const RunConfig& config, RunPlan& plan);

/// Has each of one device's jobs call the function that the library defines there, or else skip.
void fit_library(const ImplName& impl, const DeviceInfo& device, std::vector<Job>& jobs);

}  // namespace clprec
