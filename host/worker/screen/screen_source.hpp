// The OpenCL C of the screen on a device. It is a separate program, built without a mode's
// options, so it cannot change how the function under test is compiled.
#pragma once

#include <string>

#include "reference/spec/rules.hpp"

namespace clprec {

/// Two signalling NaNs of each size, which arithmetic never makes. An integer or a copy of an input
/// can still equal one of them, so an output counts as unwritten only if it equals the first after
/// one launch and the second after another.
constexpr Bits poison_bits(int bytes, int which) {
  const Bits first = bytes == 8   ? 0xfff5'c3e1'9d27'4b60
                     : bytes == 4 ? 0xffa5'c3e0
                     : bytes == 2 ? 0xfd5a
                                  : 0x9a;
  return first + which;
}

/// The kernels `make_inputs` and `judge`, for a job with this many widths.
std::string screen_source(const Rules& rules, std::size_t slots);

/// The kernel `operations`.
std::string operations_source();

}  // namespace clprec
