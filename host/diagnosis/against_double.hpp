// Compares a float kernel with the same kernel in double.
#pragma once

#include "host/diagnosis/diagnosis.hpp"

namespace clprec {

inline constexpr const char* may_be_miscompiled = "the kernel may be miscompiled";

/// Compares each of `runs` with double, and answers the questions of `options`. `runs` has the
/// kernel's results in work-groups of `local`, by the device's index in `targets`. If rounding
/// cannot make the `unexplained` differences between builds, nothing is concluded. Throws
/// InputError.
void study_precision(const UserKernel& kernel, const std::vector<Target>& targets,
                     const Sizes& local, std::map<std::size_t, KernelRun> runs,
                     const std::vector<RunDifference>& unexplained, const DiagnosisOptions& options,
                     Diagnosis& diagnosis);

/// Adds the comparison with double on the device with the index `place` to the diagnosis: its line
/// of the report, the outputs' digits, and a sensitivity if too few digits remain.
void report_precision(DoubleComparison against_double, std::size_t place, Diagnosis& diagnosis);

}  // namespace clprec
