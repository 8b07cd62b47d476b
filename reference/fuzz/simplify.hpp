// Simpler programs that may still show a program's fault.
#pragma once

#include "reference/fuzz/oracle.hpp"

namespace clprec::fuzz {

/// The program with only these rows of inputs.
Program with_rows(Program program, const std::vector<std::size_t>& rows);

/// A score that is lower for a program that is quicker to read.
int complexity_of(const Program& program);

/// Distinct programs that are each simpler than `program`, the simplest first. `lane` is the lane
/// of an output that went wrong.
std::vector<Program> simpler_programs(const Program& program, Oracle& oracle, int lane);

}  // namespace clprec::fuzz
