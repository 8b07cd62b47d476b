// Reading and changing a user's OpenCL C word by word. Comments and strings are left alone.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace clprec {

/// `source` with each name and number put through `change`.
std::string with_words(const std::string& source,
                       const std::function<std::string(const std::string& word)>& change);

std::set<std::string> words_in(const std::string& source);

/// What `name` stands for after any plain typedefs.
std::string behind_typedefs(const std::string& source, std::string name);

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
