// Which failing programs are taken to have one cause.
#pragma once

#include <string>

#include "reference/fuzz/program.hpp"

namespace clprec::fuzz {

/// Whether the operations that lead to an output of `program` include those that lead to the first
/// output of `reduced`, in the same shape. An input of `reduced` stands for any value.
bool contains_shape(const Program& program, std::size_t output, const Program& reduced,
                    bool in_any_format = false);

/// The names of a program's operations, each once, without those that only move lanes or signs
/// unless it has no others.
std::vector<std::string> operations_in(const Program& program);

/// A key for grouping programs, such as "barrier+negation". It is equal for reduced programs that
/// differ only in type, width, order, a related operation or the value of a nonzero literal.
std::string cause_of(const Program& reduced);

/// The operations that lead to an output, as one word such as "float:div(x,0)". Each input is x,
/// and each literal is 0, inf, nan or const. The operands of an operation that commutes are sorted.
std::string shape_name(const Program& reduced, std::size_t output);

}  // namespace clprec::fuzz
