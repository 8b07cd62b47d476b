// Floating-point numbers in buffers that are declared as bytes or integers.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// The kernel's pointers to no floating-point type through which it may still reach such numbers,
/// by a cast, a union or as_int and its kin; each with the narrowest type of those numbers.
std::map<const SyntaxNode*, const Element*> hidden_reals_of(const SyntaxTree& tree,
                                                            const SyntaxNode& kernel);

}  // namespace clprec
