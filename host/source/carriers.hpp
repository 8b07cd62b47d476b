// Integers and byte pointers that only carry floats.
//
// OpenCV passes its floats as uchar*, and an atomic sum swaps them as uint. If the code does
// nothing else with such a carrier, its floats can become doubles: the carrier's integers only need
// twice their size. A uchar* becomes a ushort*, which doubles each offset, and a uint becomes a
// ulong.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// Sets `SyntaxNode::carrier` on each declaration and expression that is a carrier.
void mark_carriers(SyntaxTree& tree);

/// The integer that a carrier of `integer` needs once its floats are `real`. Null for half.
const Element* carrier_element(const Element& integer, const Element& real);

/// The floating-point type of every number in a type, also behind its pointers, arrays and members.
/// Null if it has another kind of number too, or none.
const Element* only_real_in(const SourceType& type);

/// The members of a struct or union and of those within it, apart from these records themselves.
std::vector<const SyntaxNode*> innermost_members(const SyntaxNode& record);

}  // namespace clprec
