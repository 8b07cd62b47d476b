// Code that rounds with integers, as a hand-written store of bfloat16 does with as_uint(x) >> 16.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// The functions that may drop the last bits of a floating-point number's significand, and keep the
/// first. They shift or mask an integer that holds its bits, or take 16 of those. A shift or mask
/// that is no literal may do that too.
std::set<const SyntaxNode*> functions_that_cut_bits(const SyntaxTree& tree);

}  // namespace clprec
