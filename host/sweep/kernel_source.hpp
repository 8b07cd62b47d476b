// The OpenCL C of a batch of jobs.
#pragma once

#include <span>

#include "host/drivers/inventory.hpp"
#include "host/sweep/job.hpp"

namespace clprec {

/// A C string literal, with `after_newline` put after each line's escaped end.
std::string c_string(std::string_view text, std::string_view after_newline);

std::string build_options(const Job& job, const DeviceInfo& device);
std::string kernel_name(const Job& job);

/// kernels/support.cl, then kernels/sweep.cl once for each job. The jobs share their options.
std::string program_source(std::span<const Job> jobs);

}  // namespace clprec
