// Floating-point numbers in buffers that are declared as bytes or integers.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// Finds the kernel's pointer parameters that are not declared as floating point, but through which
/// it may reach such numbers by a cast, a union or a built-in like as_int. Maps each to the
/// narrowest floating-point type that it may hold.
std::map<const SyntaxNode*, const Element*> hidden_reals_of(const SyntaxTree& tree,
                                                            const SyntaxNode& kernel);

}  // namespace clprec
