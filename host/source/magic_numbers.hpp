// Code rounds x to a whole number with (x + 0x1.8p23f) - 0x1.8p23f. That sum is meant to round, so
// it must keep its type.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// The sums and differences with such a constant, in a function that both adds and subtracts it.
std::set<const SyntaxNode*> sums_with_magic_numbers(const SyntaxTree& tree,
                                                    const SyntaxNode& function);

}  // namespace clprec
