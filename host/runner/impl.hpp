// --impl: a user's functions in place of the built-ins. Every function here throws InputError.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/runner/run_plan.hpp"

namespace clprec {

/// From FILE.cl:NAME or FILE.cl:PREFIX*.
ImplName parse_impl_name(const std::string& text);

UserCode read_impl(const ImplName& impl, const BuildOptions& options);

/// The fingerprint of the files that flags such as -include name. Empty if there are none.
std::string fingerprint_of_named_files(const BuildOptions& options);

/// Has the plan's jobs call the user's functions. For a pattern, drops the cases that have none.
void use_impl(const RunConfig& config, RunPlan& plan);

/// Builds the job's source and options without a call, so that a mistake in them shows once.
void check_builds(const Target& target, const Job& job);
/// Some drivers call their own built-in in place of a user's function of that name.
void check_definitions_count(const Target& target, std::span<const Job> jobs);
/// Code that does not compile is the user's mistake, not the device's.
void reject_compile_errors(const DeviceResult& device);

}  // namespace clprec
