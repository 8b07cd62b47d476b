// The macros of a device's compiler, so that Clang reads a source as that compiler does.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/source/preprocess.hpp"

namespace clprec {

/// Sets the `language` of `source`, and the `device_macros` and `device_features` that its
/// conditions test. Throws WorkerLost.
void ask_for_macros(const Target& target, UserSource& source);

}  // namespace clprec
