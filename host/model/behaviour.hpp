// How an arithmetic behaves, beside what it claims.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clprec {

/// One trait of the arithmetic in one type.
struct ArithmeticTrait {
  /// As in JSON, and as a heading.
  std::string key;
  std::string heading;
  /// What the device says, or else what the specification requires. Empty if neither speaks.
  std::optional<std::string> claimed{};
  /// Empty if there is no such operation.
  std::optional<std::string> measured{};
  bool contradicts = false;
};

struct TypeProfile {
  std::string type;
  std::vector<ArithmeticTrait> traits;
  /// Why some aspect could not be measured.
  std::string problem{};
};

}  // namespace clprec
