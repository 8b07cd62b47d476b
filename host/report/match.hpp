// Which device of one run is which of another.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// Places in the two lists.
struct Match {
  std::size_t before;
  std::size_t after;
};
using Matches = std::vector<Match>;

/// The words of --pair: for the old run and the new, a device's place or part of its name.
using Pairs = std::vector<std::pair<std::string, std::string>>;

std::vector<DeviceInfo> infos_of(const Run& run);

/// The same model under the same platform, whatever the driver's version. The likest go first.
Matches match_devices(const std::vector<DeviceInfo>& before, const std::vector<DeviceInfo>& after);

/// By `pairs`, if there are any. Throws InputError unless each side of those means one device.
Matches match_devices(const Run& before, const Run& after, const Pairs& pairs);

}  // namespace clprec
