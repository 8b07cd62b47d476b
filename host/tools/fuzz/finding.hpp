// A reduced program, put into words.
#pragma once

#include "host/tools/fuzz/reduce.hpp"

namespace clprec {

/// Sets all but the fields that say which programs it stands for, and what -cl-opt-disable does.
ProgramFinding finding_of(const Failing& failing);

}  // namespace clprec
