// Random programs, of the shapes that optimisers rewrite.
#pragma once

#include "reference/fuzz/program.hpp"

namespace clprec::fuzz {

/// Raise this whenever a seed would give other programs than before.
inline constexpr int generator_version = 2;

/// Whether the program of this number may call sqrt, mad, ldexp, clamp, min, max or a classifying
/// function. The other two thirds are the same as in version 1.
constexpr bool may_call_more(std::uint64_t index) { return index / 2 % 3 == 2; }
inline constexpr std::uint64_t first_with_more_calls = 4;
static_assert(may_call_more(first_with_more_calls) && !may_call_more(first_with_more_calls - 1));
/// The first generator_version that gave this number the program which it has now.
constexpr int first_version_of(std::uint64_t index) { return may_call_more(index) ? 2 : 1; }

/// Depends on nothing but its arguments. FP_CONTRACT is OFF if `index` is odd.
Program generate(std::uint64_t seed, std::uint64_t index);

}  // namespace clprec::fuzz
