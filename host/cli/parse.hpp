// From the command line to a command, with the text that each of its options was given.
#pragma once

#include "host/cli/command.hpp"

namespace clprec {

/// Empty if the help or version was asked for, and printed. Throws InputError.
std::optional<Command> parse_arguments(std::vector<std::string> arguments);

}  // namespace clprec
