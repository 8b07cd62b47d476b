// --inputs, --range and --impl. Every function here throws InputError.
#pragma once

#include <span>

#include "host/runner/run_plan.hpp"

namespace clprec {

/// Reads the file into `plan`, and checks it against each job.
void use_inputs_file(const std::string& path, RunPlan& plan);
void use_ranges(const std::vector<std::string>& ranges, RunPlan& plan);
/// From FILE.cl:NAME.
ImplName parse_impl_name(const std::string& text);

/// Reads the file, and has each job call its function in place of the built-in.
UserCode use_impl(const ImplName& impl, std::span<Job> jobs);
/// Code that does not compile is the user's mistake, not the device's.
void reject_compile_errors(const DeviceResult& device);

}  // namespace clprec
