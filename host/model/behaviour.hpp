// How an arithmetic behaves, beside what it claims.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clprec {

/// One trait of the arithmetic in one type.
struct ArithmeticTrait {
  /// The trait's name in JSON, and its column's heading in the summary.
  std::string key;
  std::string heading;
  /// What the device reports, or else what the specification requires. Empty if neither says.
  std::optional<std::string> claimed{};
  /// Empty if the device lacks the operation that would show this trait.
  std::optional<std::string> measured{};
  bool contradicts = false;
};

struct TypeProfile {
  std::string type;
  std::vector<ArithmeticTrait> traits;
  /// Why some trait could not be measured.
  std::string problem{};
};

}  // namespace clprec
