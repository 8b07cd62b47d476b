// Random programs, of the shapes that optimisers rewrite.
#pragma once

#include "reference/fuzz/program.hpp"

namespace clprec::fuzz {

/// Raise this whenever a seed would give other programs than before.
inline constexpr int generator_version = 1;

/// Depends on nothing but its arguments. FP_CONTRACT is OFF if `index` is odd.
Program generate(std::uint64_t seed, std::uint64_t index);

}  // namespace clprec::fuzz
