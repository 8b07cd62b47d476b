#pragma once

#include "host/diagnosis/user_kernel.hpp"

namespace clprec {

/// The work-group sizes to try, the usual one first. `limits` has the kernel as each device built
/// it: all devices get the same sizes, so that their results compare.
std::vector<Sizes> group_sizes(const UserKernel& kernel, const std::vector<KernelInfo>& limits);

}  // namespace clprec
