// From the arguments to a command and its words.
#pragma once

#include "host/cli/command.hpp"

namespace clprec {

struct Invocation {
  const Command* command;
  Words words;
};

/// Empty if the help or version was asked for, and printed. Throws InputError.
std::optional<Invocation> parse_arguments(std::vector<std::string> arguments);

}  // namespace clprec
