// What it takes Clang to find in the file of --impl.
#pragma once

#include "host/runner/run_config.hpp"

namespace clprec {

/// Sets the outline of a pattern, and of a file whose includes need a preprocessor. Throws
/// InputError, but without Clang only for a pattern.
void add_outline(ImplName& impl, const BuildOptions& options);

}  // namespace clprec
