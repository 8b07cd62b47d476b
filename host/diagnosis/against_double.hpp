// Sets a float kernel against the same kernel in double.
#pragma once

#include "host/diagnosis/diagnosis.hpp"

namespace clprec {

/// `runs` are the kernel's in work-groups of `local`, by the place of their device. Reports each
/// against double, and answers the questions of `options`. Throws InputError.
void study_precision(const UserKernel& kernel, const std::vector<Target>& targets,
                     const Sizes& local, std::map<std::size_t, KernelRun> runs,
                     const DiagnosisOptions& options, Diagnosis& diagnosis);

/// Adds the step, the outputs' digits and any sensitivity of the device at `place`.
void report_precision(Promotion promotion, std::size_t place, Diagnosis& diagnosis);

}  // namespace clprec
