// Whether the user's own build options, such as -cl-fast-relaxed-math, spoil the results.
#pragma once

#include "host/diagnosis/experiments.hpp"
#include "host/precision/precision_study.hpp"

namespace clprec {

/// A sentence that tells the user to drop these options.
std::string advice_to_drop(const std::set<std::string>& options);

/// Judges `seen.relaxed`, the change that the user's relaxing options make on one device. If it is
/// gross, and far more than contraction makes, returns a cause that names the fewest options to
/// drop. Its `device` is not set.
std::optional<DifferenceCause> blame_options(const UserKernel& kernel, const Target& target,
                                             const Sizes& local, const Observations& seen);

/// Measures the error without the user's relaxing options. If it is far smaller, and only then
/// surely meets the tolerance, replaces the study's recommendation and returns a cause, whose
/// `device` is not set. Any other gain gets a note. The study must have answered its questions.
std::optional<DifferenceCause> blame_options_for_error(PrecisionStudy& precision);

}  // namespace clprec
