#pragma once

#include <string>
#include <tuple>

namespace clprec {

/// What tells the cases of a device apart.
struct CaseKey {
  std::string function;
  std::string type;
  int width = 1;
  std::string mode;

  auto tied() const { return std::tie(function, type, width, mode); }
  bool operator<(const CaseKey& other) const { return tied() < other.tied(); }
  bool operator==(const CaseKey&) const = default;
};

}  // namespace clprec
