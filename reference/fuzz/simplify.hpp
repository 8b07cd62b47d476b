// Simpler programs that may still show a program's fault.
#pragma once

#include "reference/fuzz/oracle.hpp"

namespace clprec::fuzz {

/// With only this row of inputs.
Program with_row(Program program, std::size_t row);

/// Smaller for a program that is quicker to read.
int complexity_of(const Program& program);

/// Distinct programs that are each simpler than `program`, the simplest first. `program` has one
/// row, whose values are `legal`. `lane` is the lane of an output that went wrong.
std::vector<Program> simpler_programs(const Program& program, const LegalRow& legal, int lane);

}  // namespace clprec::fuzz
