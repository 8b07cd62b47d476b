// The OpenCL C of one job's call: the macros that kernels/sweep.cl needs.
#pragma once

#include "host/sweep/job.hpp"

namespace clprec {

/// The body of LOAD(N, COUNT).
std::string load_source(const Job& job);

/// The body of CALL(N, AT).
std::string call_source(const Job& job);

/// Makes each call of `job.literals` in turn, with the arguments written out. There is no branch
/// between them, or the compiler could merge them into one call on a table of arguments.
std::string literal_calls_source(const Job& job);

}  // namespace clprec
