// The OpenCL C of mode `literal`, in which one argument of a call is a constant in the source.
//
// A kernel holds the call once for each argument and constant. A work-item loads its arguments as
// usual, and makes the call for one whose lanes all equal a constant. So the inputs alone say which
// call is meant, and a witness can be replayed like any other.
#pragma once

#include "host/model/job.hpp"

namespace clprec {

/// A constant in the place of an argument.
struct Constant {
  std::size_t argument;
  Bits bits;
};

/// The arguments of this call whose lanes all equal a constant that mode `literal` sweeps. If there
/// is none, the first lane of the last argument serves as the constant.
std::vector<Constant> constants_in(const Job& job, std::span<const ArgumentBits> lanes);

/// The statements of the job's case, which use the macros of kernels/sweep.cl.
std::string constant_calls_source(const Job& job);

}  // namespace clprec
