// The functions that stand for a user's operations in the rewritten kernel.
#pragma once

#include "host/source/types.hpp"

namespace clprec {

/// What a site of the rewritten kernel does. kernels/rounding.cl has the same numbers.
enum class SiteMode : std::uint8_t {
  in_double,
  /// The operands are rounded, and the device computes in that type.
  in_float,
  in_half,
  /// From here on, only the full form of the kernel has them.
  like_half,
  random_half,
  random_float,
  random_double,
};
/// Added to a mode, makes the site count what it sees.
inline constexpr unsigned observe_bit = 8;
inline constexpr std::size_t words_of_site = 4;

struct Operation {
  /// The user's types. Floating-point ones become double. A pointer is as the rewritten kernel has
  /// it.
  SourceType result;
  std::vector<SourceType> operands;
  /// What stands around and between the operands, when computing in this element.
  std::function<std::vector<std::string>(const Element&)> spelling;
  /// For an operator: its sign.
  std::string sign{};
  bool is_exact = false;
  /// It multiplies its first two operands and adds the third.
  bool is_fused = false;
  /// Its result is an integer or jumps.
  bool is_choice = false;
};

class OperationTable {
 public:
  /// Each function takes the table and its site's number before the operands.
  std::string function_for(const Operation& operation);

  std::string definitions;

 private:
  std::map<std::string, std::string> names_;
};

}  // namespace clprec
