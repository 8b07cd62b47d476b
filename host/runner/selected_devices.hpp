// The chosen devices, with their workers running.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/runner/select_devices.hpp"

namespace clprec {

struct SelectedDevices {
  /// Loads every driver, and stops the workers of those that were not chosen. Throws InputError.
  explicit SelectedDevices(DeviceSelection wanted);

  /// `unavailable`, and the selected platforms that have no device.
  std::vector<UnavailableDriver> all_unavailable() const;
  /// The command-line options that select this device alone.
  std::string selector_of(const Target& target) const;

  DeviceSelection selection;
  DriverPool drivers;
  SelectedPlaces selected;
  std::vector<Target> targets;
  /// The drivers that gave no platform.
  std::vector<UnavailableDriver> unavailable;
};

}  // namespace clprec
