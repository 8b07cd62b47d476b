// Constants that were chosen for the bits of their type, and so must not simply be widened.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// Sets `is_leading_part` on each literal that is the first part of a constant in two parts, such
/// as 6.28318548f beside -1.74845553e-7f. Its digits only spell the float, whose value is meant.
void mark_leading_parts(SyntaxTree& tree);

/// Code rounds x to a whole number with (x + 0x1.8p23f) - 0x1.8p23f. These are the sums and
/// differences with such a constant, in a function that both adds and subtracts it.
std::set<const SyntaxNode*> sums_with_magic_numbers(const SyntaxTree& tree,
                                                    const SyntaxNode& function);

}  // namespace clprec
