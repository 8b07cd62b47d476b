// What it takes Clang to find in the file of --impl.
#pragma once

#include "host/runner/run_config.hpp"

namespace clprec {

/// Sets the outline of `config.impl`: of a pattern, as each selected device reads the file, and of
/// a file whose includes need a preprocessor. Throws InputError, but without Clang only for a
/// pattern.
void add_outline(RunConfig& config);

}  // namespace clprec
