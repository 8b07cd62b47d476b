// Why two devices give different results.
#pragma once

#include "host/tools/kernel/diagnosis.hpp"

namespace clprec {

/// Finds the fewest switches and replaced built-ins with which they agree, and gives a cause for
/// each; or else one that is `unexplained`. Only `kind`, `evidence` and `change` are set. Runs
/// agree if they are no more than `noise` apart, norm-wise.
std::vector<DifferenceCause> explain_difference(const UserKernel& kernel, const Target& first,
                                                const Target& second, const Sizes& local,
                                                double noise);

}  // namespace clprec
