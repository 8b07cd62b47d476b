// The variant of a user's kernel with its inexact built-ins replaced.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "host/diagnosis/reach.hpp"

namespace clprec {

/// The built-ins that two devices may round differently, and that the code calls.
std::set<std::string> inexact_built_ins(const Reach& reach);

/// How a built-in is replaced, so that it gives the same result on any device.
enum class Replacement : std::uint8_t {
  /// By the same built-in in double, rounded to the call's type. A call in double stays as it is. A
  /// built-in that stores a second result through a pointer is replaced as below.
  wider,
  /// By the sum of its arguments, or its only one.
  argument
};

/// What takes the place of a built-in, such as "its double form".
std::string replacement_text(const std::string& name, Replacement how);

/// The preprocessed source, in which the kernel calls replacements in place of `names`.
std::string with_replacements(const SyntaxTree& tree, const std::string& kernel,
                              const std::set<std::string>& names, Replacement how);

}  // namespace clprec
