// The OpenCL C of one job's call: the macros that kernels/sweep.cl needs.
#pragma once

#include "host/model/job.hpp"

namespace clprec {

/// The call at the job's first width, without macros. It reads x, y and z, and may set `second`.
struct PlainCall {
  /// Statements that must precede the call.
  std::string preamble;
  std::string expression;
  std::string epilogue;
};

/// A call that loads or stores halves uses vector `i` of the pointers `from` and `to`.
PlainCall plain_call(const Job& job, std::string_view from, std::string_view to);

/// An OpenCL C literal for argument `a`.
std::string literal_source(const Job& job, std::size_t a, Bits bits);

/// What a user's function must take and give, such as "float4(float4, global int4*)".
std::string signature_of(const Job& job, int width);

/// The body of LOAD(N, COUNT).
std::string load_source(const Job& job);

/// The body of CALL(N, AT).
std::string call_source(const Job& job);

/// Makes each call of `job.literals()` in turn, with the arguments written out. Each call stands in
/// a separate `if`. In a switch, the compiler could merge the calls into one on a table of
/// arguments. In straight-line code, a call that it takes for undefined behaviour would let it
/// delete the other calls.
std::string literal_calls_source(const Job& job);

/// Declares argument `a` with this value in every lane of the job's first width.
std::string constant_declaration(const Job& job, std::size_t a, Bits bits);

/// The call is a statement, which has no value.
bool stores_its_result(const Job& job);

}  // namespace clprec
