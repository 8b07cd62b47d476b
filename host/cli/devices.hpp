// The flags that choose devices, and the chosen devices with their workers running.
#pragma once

#include "host/cli/command.hpp"
#include "host/cli/select.hpp"
#include "host/worker/fleet.hpp"

namespace clprec {

Flags device_flags();

struct Bench {
  /// Throws InputError.
  explicit Bench(const Words& words);

  /// Of drivers, and of the selected platforms that have no device.
  std::vector<Absence> all_absences() const;
  /// The options that select this device alone.
  std::string selector_of(const Target& target) const;

  DeviceSelection selection;
  Fleet fleet;
  Selected selected;
  std::vector<Target> targets;
  /// Of drivers.
  std::vector<Absence> absences;
};

}  // namespace clprec
