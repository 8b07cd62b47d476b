// What every command does around its own work.
#pragma once

#include "host/cli/command.hpp"

namespace clprec {

/// Checks the output files, runs the command and writes what it has to show. Throws InputError.
ExitStatus execute(const Command& command);

}  // namespace clprec
