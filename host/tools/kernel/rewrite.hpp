// Variants of a user's kernel: in double, and with its inexact built-ins replaced.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "host/source/reach.hpp"

namespace clprec {

/// Whether the code names the type float, or has a float constant.
bool uses_float(const Reach& reach);

/// Why float cannot safely become double in the part of `source` that a kernel reaches. Empty if it
/// can.
std::string why_promotion_is_unsafe(const std::string& source, const Reach& reach);
/// `source` with double for float, in types, literals, constants and conversions.
std::string promoted(const std::string& source);
/// The definitions to put before a promoted source.
std::string promotion_prelude();

/// The built-ins that two devices may round differently, and that the code calls or has in a macro.
std::vector<std::string> inexact_built_ins(const Reach& reach, bool only_in_included_files = false);

/// Whether a built-in stores a second result through a pointer. Such a built-in is always replaced
/// by its argument.
bool has_second_result(const std::string& name);

/// How a built-in is replaced, so that it gives the same result on any device.
enum class Replacement : std::uint8_t {
  /// By the same built-in in double, rounded to float. A call in double stays as it is.
  wider,
  /// By its first argument.
  argument
};

/// The definitions to put first, and a source or build options that use them.
std::string replacement_prelude(const std::set<std::string>& names, Replacement how);
std::string with_replacements(const std::string& source, const std::set<std::string>& names);

}  // namespace clprec
