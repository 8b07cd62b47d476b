// The man page and the shell's completion, made from the commands so that they cannot lag.
#pragma once

#include <string>

namespace clprec {

std::string man_page();
std::string bash_completion();

}  // namespace clprec
