// --platform and --device.
#pragma once

#include "host/model/listing.hpp"

namespace clprec {

struct DeviceSelection {
  std::vector<std::string> icds;
  std::string platform = "all";
  std::string device = "all";
};

struct SelectedPlaces {
  /// Places in the listing.
  std::vector<std::size_t> platforms;
  /// Numbered across all platforms.
  std::vector<std::size_t> devices;
};

/// Throws InputError if a selector matches nothing though there was something to match.
SelectedPlaces select_devices(const Listing& listing, const DeviceSelection& selection);

}  // namespace clprec
