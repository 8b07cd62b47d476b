// The OpenCL C of one job's call: the macros that kernels/sweep.cl needs.
#pragma once

#include "host/model/job.hpp"

namespace clprec {

/// The body of LOAD(N, COUNT).
std::string load_source(const Job& job);

/// The body of CALL(N, AT).
std::string call_source(const Job& job);

/// Makes each call of `job.literals()` in turn, with the arguments written out. Each call stands in
/// a separate `if`. In a switch, the compiler could merge the calls into one on a table of
/// arguments. In straight-line code, a call that it takes for undefined behaviour would let it
/// delete the other calls.
std::string literal_calls_source(const Job& job);

}  // namespace clprec
