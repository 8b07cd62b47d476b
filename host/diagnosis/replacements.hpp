// The variant of a user's kernel with built-ins replaced by what every device computes alike.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "host/diagnosis/reach.hpp"

namespace clprec {

/// The built-ins that the code calls, and whose results two devices may choose differently.
std::set<std::string> replaceable_built_ins(const Reach& reach);

/// How a built-in is replaced, so that it gives the same result on any device. A built-in
/// such as fmax, whose result is open only for special values, stays and gets none of them.
enum class Replacement : std::uint8_t {
  /// By the same built-in in double, rounded to the call's type. A call in double is rounded to
  /// float's digits.
  wider,
  /// By the sum of its arguments, or its only one.
  argument
};

/// A clause that says what is done to a built-in in `format`, such as "sin is replaced by its
/// double form".
std::string replacement_text(const std::string& name, const Format& format, Replacement how);

/// The preprocessed source, in which the kernel calls replacements in place of `names`.
std::string with_replacements(const SyntaxTree& tree, const std::string& kernel,
                              const std::set<std::string>& names, Replacement how);

}  // namespace clprec
