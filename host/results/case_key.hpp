#pragma once

#include <compare>
#include <string>

namespace clprec {

/// What tells the cases of a device apart.
struct CaseKey {
  std::string function;
  std::string type;
  int width = 1;
  std::string mode;

  auto operator<=>(const CaseKey&) const = default;
};

}  // namespace clprec
