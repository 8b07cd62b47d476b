// --inputs and --range. Every function here throws InputError.
#pragma once

#include "host/runner/run_plan.hpp"

namespace clprec {

/// Reads the file into `plan`, and checks it against each job.
void use_inputs_file(const std::string& path, RunPlan& plan);
void use_ranges(const std::vector<std::string>& ranges, RunPlan& plan);

}  // namespace clprec
