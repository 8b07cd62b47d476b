// --inputs, --range and --impl. Every function here throws InputError.
#pragma once

#include <span>

#include "host/cli/options.hpp"

namespace clprec {

/// Reads the file into `options`, and checks it against each of their jobs.
void use_inputs_file(const std::string& path, Options& options);
void use_ranges(const std::vector<std::string>& ranges, Options& options);
/// Reads FILE.cl:NAME, and gives it to each job.
UserCode use_impl(const std::string& impl, std::span<Job> jobs);
/// Code that does not compile is the user's mistake, not the device's.
void reject_compile_errors(const DeviceResult& device);

}  // namespace clprec
