// Uses Clang to find the functions and included files of the source that --impl names.
#pragma once

#include "host/runner/run_config.hpp"

namespace clprec {

/// Sets the outline of `config.impl`. For a pattern, that has the functions that each selected
/// device sees. For a single function, it is set only if the file's includes need a preprocessor.
/// Throws InputError; a missing Clang is an error only for a pattern.
void add_outline(RunConfig& config);

}  // namespace clprec
