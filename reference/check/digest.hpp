// A fingerprint of outputs.
#pragma once

#include "reference/numbers/column.hpp"
#include "reference/spec/rules.hpp"

namespace clprec {

/// Hashes up to a block of one output, with all NaNs made alike. `place` sets the block apart from
/// all others, so a case's digest can be the sum over its blocks, taken in any order.
std::uint64_t digest_column(Kind kind, const Format& format, const std::byte* column,
                            std::size_t count, std::uint64_t place);

/// The digest_column of `count` floats of one value.
std::uint64_t digest_constant(float value, std::size_t count, std::uint64_t place);
/// The digest_column of floats whose bits count up from `first`, and reach no NaN.
std::uint64_t digest_counting(std::uint32_t first, std::size_t count, std::uint64_t place);

/// Hashes every output of the block that starts at input `first`.
std::uint64_t digest_block(const Rules& rules,
                           const std::array<const std::byte*, max_outputs>& columns,
                           std::size_t count, std::uint64_t first);

}  // namespace clprec
