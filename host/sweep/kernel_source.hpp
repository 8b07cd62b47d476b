// The OpenCL C of a batch of jobs.
#pragma once

#include <span>

#include "host/sweep/job.hpp"

namespace clprec {

std::string kernel_name(const Job& job);

/// kernels/support.cl, then kernels/sweep.cl once for each job.
std::string program_source(std::span<const Job> jobs);

}  // namespace clprec
