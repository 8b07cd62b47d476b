// The steps that all commands share: guarding the input files, and writing the outputs.
#pragma once

#include "host/cli/command.hpp"

namespace clprec {

/// Checks the output files, runs the command and writes what it has to show. Throws InputError.
ExitStatus execute(const Command& command);

}  // namespace clprec
