// The OpenCL C of one job's call: the macros that kernels/sweep.cl needs.
#pragma once

#include "host/model/job.hpp"

namespace clprec {

/// The body of LOAD(N, COUNT).
std::string load_source(const Job& job);

/// The body of CALL(N, AT).
std::string call_source(const Job& job);

/// Makes each call of `job.literals()` in turn, with the arguments written out. Each has an `if` of
/// its own. In a switch the compiler could merge them into one call on a table of arguments, and in
/// a straight line one that it takes for undefined behaviour would delete the others.
std::string literal_calls_source(const Job& job);

}  // namespace clprec
