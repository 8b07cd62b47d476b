// The witnesses of a saved run, as calls to make again. Both functions throw InputError.
#pragma once

#include "host/runner/run_plan.hpp"

namespace clprec {

/// For --replay: replaces the jobs by the witnesses and worst cases that the file holds for them,
/// from all its devices.
void use_saved_run(const std::string& path, bool has_impl, RunPlan& plan);

/// For --baseline: has each job end with the failing calls of its cases on `before`.
void add_known_failures(const DeviceResult& before, std::vector<Job>& jobs);

}  // namespace clprec
