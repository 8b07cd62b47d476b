// Variants of a user's kernel: in double, and with its inexact built-ins replaced.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace clprec {

/// Why float cannot safely become double in `source`. Empty if it can.
std::string why_promotion_is_unsafe(const std::string& source);
/// `source` with double for float, in types, literals, constants and conversions.
std::string promoted(const std::string& source);
/// The definitions to put before a promoted source.
std::string promotion_prelude();

/// The built-ins in `source` that two devices may round differently.
std::vector<std::string> inexact_built_ins(const std::string& source);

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

/// The definitions to put first, and the source that uses them.
std::pair<std::string, std::string> with_replacements(const std::string& source,
                                                      const std::set<std::string>& names,
                                                      Replacement how);

}  // namespace clprec
