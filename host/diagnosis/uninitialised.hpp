// Finds a variable or local memory that a kernel reads before it has a value. The kernel runs with
// all such memory filled, and its results must not depend on the filling.
#pragma once

#include "host/diagnosis/experiments.hpp"

namespace clprec {

/// Empty if the results do not depend on uninitialised memory. `seen` is what the experiments on
/// `target` showed in work-groups of `local`. Throws KernelFailure if the kernel does not run even
/// with that memory set to zero.
std::optional<DifferenceCause> find_uninitialised(const UserKernel& kernel, const Target& target,
                                                  const Sizes& local, const Observations& seen);

inline constexpr const char* advice_to_initialise =
    "Give each private variable and each element of local memory a value before it is read.";

}  // namespace clprec
