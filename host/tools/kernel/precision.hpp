// Sets a float kernel against the same kernel in double.
#pragma once

#include "host/tools/kernel/diagnosis.hpp"

namespace clprec {

/// `base` is the kernel's run in work-groups of `local`. `keep` is given the run in double.
Promotion try_in_double(const UserKernel& kernel, const Target& target, const Sizes& local,
                        const KernelRun& base, const std::function<void(const KernelRun&)>& keep);

/// Adds the step, the outputs' digits and any sensitivity of the device at `place`.
void report_precision(Promotion promotion, std::size_t place, Diagnosis& diagnosis);

}  // namespace clprec
