// A fingerprint of outputs.
#pragma once

#include "reference/numbers/column.hpp"

namespace clprec {

/// Hashes up to a block of one output, with all NaNs made alike. `place` sets the block apart from
/// all others, so a case's digest can be the sum over its blocks, taken in any order.
std::uint64_t digest_column(Kind kind, const Format& format, const std::byte* column,
                            std::size_t count, std::uint64_t place);

/// The same for `count` floats of one value.
std::uint64_t digest_constant(float value, std::size_t count, std::uint64_t place);

}  // namespace clprec
