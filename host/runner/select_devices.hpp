// --platform and --device.
#pragma once

#include "host/model/listing.hpp"
#include "host/runner/worker_process.hpp"

namespace clprec {

struct DeviceSelection {
  /// Driver libraries or .icd files. Empty for every driver of this machine.
  std::vector<std::string> icds{};
  std::string platform = "all";
  std::string device = "all";
  /// Globs that every selected device's description must match.
  std::vector<std::string> expected_drivers{};
  /// How many seconds a worker may stay silent.
  double timeout = default_timeout;
  /// The clprec program to start as a worker. A caller that is another program must name it.
  std::string worker_program = this_program;
};

struct SelectedPlaces {
  /// Indices into Listing::platforms.
  std::vector<std::size_t> platforms;
  /// Numbered across all platforms.
  std::vector<std::size_t> devices;
};

/// Throws InputError if a selector matches nothing though there was something to match.
SelectedPlaces select_devices(const Listing& listing, const DeviceSelection& selection);

}  // namespace clprec
