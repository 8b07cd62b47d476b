// Variants of a user's kernel: in double, and with its inexact built-ins replaced.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace clprec {

/// Why float cannot safely become double there. Empty if it can.
std::string obstacle_to_promotion(const std::string& source);
/// With double for float, in types, literals, constants and conversions.
std::string promoted(const std::string& source);
/// What that needs in front.
std::string promotion_prelude();

/// The built-ins that it names, and that two devices may round differently.
std::vector<std::string> inexact_built_ins(const std::string& source);

/// It stores one through a pointer, and is always replaced by its argument.
bool has_second_result(const std::string& name);

/// How a built-in is replaced, so that it gives the same on any device.
enum class StandIn : std::uint8_t {
  /// By the same in double, rounded. This leaves a call in double as it is.
  wider,
  /// By its first argument.
  argument
};

/// The definitions to put first, and the source that uses them.
std::pair<std::string, std::string> with_stand_ins(const std::string& source,
                                                   const std::set<std::string>& names, StandIn how);

}  // namespace clprec
