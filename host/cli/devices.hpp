// The flags that choose devices, and the chosen devices with their workers running.
#pragma once

#include "host/cli/command.hpp"
#include "host/runner/driver_pool.hpp"
#include "host/runner/select.hpp"

namespace clprec {

Flags device_flags();

struct SelectedDevices {
  /// Throws InputError.
  explicit SelectedDevices(const Words& words);

  /// Of drivers, and of the selected platforms that have no device.
  std::vector<UnavailableDriver> all_unavailable() const;
  /// The options that select this device alone.
  std::string selector_of(const Target& target) const;

  DeviceSelection selection;
  DriverPool drivers;
  SelectedPlaces selected;
  std::vector<Target> targets;
  /// Of drivers.
  std::vector<UnavailableDriver> unavailable;
};

}  // namespace clprec
