#pragma once

#include "host/cli/options.hpp"
#include "host/results/result.hpp"

namespace clprec {

/// Carries out the command and prints its result. Throws InputError.
ExitStatus execute(const Options& options);

}  // namespace clprec
