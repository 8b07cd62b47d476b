// Takes one launch out of a trace, for `clprec kernel`.
#pragma once

#include "host/diagnosis/diagnose_kernel.hpp"
#include "host/tools/analyze/recording.hpp"

namespace clprec {

/// Saves the launch's source and inputs in `folder`. If that would replace a file of the user's, it
/// uses the first of `spare`-2, `spare`-3 and so on where it replaces none. Throws WorkerLost, and
/// InputError if `clprec kernel` cannot make such a launch.
KernelConfig save_launch(const Recording& recording, std::size_t launch, const Target& target,
                         const std::string& folder, const std::string& spare);

/// The command line for `config`.
std::string kernel_command_line(const KernelConfig& config);

}  // namespace clprec
