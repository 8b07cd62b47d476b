// Tells a tail of a formula, where it dies away, from a root, where it reaches zero.
#pragma once

#include <span>

#include "reference/formula/formula.hpp"

namespace clprec {

/// Whether the exact value keeps its sign and keeps falling as some variable moves on from
/// `inputs`: away from zero, or through it.
bool is_in_tail(const Formula& formula, std::span<const double> inputs);

}  // namespace clprec
