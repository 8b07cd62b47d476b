// What `clprec list` found.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

struct ListedPlatform {
  /// The platform's number for --platform.
  std::size_t index = 0;
  std::string icd;
  PlatformInfo info;
};

struct Listing {
  std::vector<ListedPlatform> platforms;
  /// Drivers that gave no platform.
  std::vector<UnavailableDriver> unavailable;
};

}  // namespace clprec
