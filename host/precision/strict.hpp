// A user's code, built so that no rounding is left for the compiler to choose.
#pragma once

#include "host/workload/workload.hpp"

namespace clprec {

/// The text with contraction turned off, whatever its own pragmas say.
std::string without_contraction(std::string_view text);
/// The user's own units without contraction or fast math, and with `options`. The program must
/// have its tree.
std::vector<ProgramUnit> strict_units(const WorkProgram& program, const std::string& options);

/// The lines that start a rewritten program, and its build options, which come from the user's.
std::string rewriting_prelude();
BuildOptions options_of_rewriting(const BuildOptions& options);

}  // namespace clprec
