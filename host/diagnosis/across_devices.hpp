// Why two devices give different results.
#pragma once

#include "host/diagnosis/diagnosis.hpp"

namespace clprec {

/// Finds the fewest switches and replaced built-ins with which they agree, within the `noise` of
/// repeats, and gives a cause for each. Only `kind`, `evidence` and `change` are set. Empty if
/// nothing makes them agree.
std::vector<DifferenceCause> explain_difference(const UserKernel& kernel, const Target& first,
                                                const Target& second, const Sizes& local,
                                                const RepeatNoise& noise, bool is_gross);

}  // namespace clprec
