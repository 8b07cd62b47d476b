// The constants of mode `literal`, and the calls that hold them.
#pragma once

#include "reference/inputs/input_set.hpp"

namespace clprec {

/// Whether one argument can be a constant while another comes from memory.
bool takes_constants(const Function& function);

/// The values for which compilers have rewrites, such as the 2 of pow(x, 2).
std::vector<Bits> constants_for(Kind kind, const Format& format);

/// In each vector_run of these calls, some argument is one constant throughout.
InputSet calls_with_constants(const Function& function, const Format& type, Effort effort,
                              std::uint64_t seed);

}  // namespace clprec
