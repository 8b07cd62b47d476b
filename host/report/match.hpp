// Which device of one run is which of another.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// The index of one device in the old run and in the new one.
struct Match {
  std::size_t before;
  std::size_t after;
};
using Matches = std::vector<Match>;

/// The words of --pair: for the old run and the new, a device's place or part of its name.
using Pairs = std::vector<std::pair<std::string, std::string>>;

std::vector<DeviceInfo> infos_of(const Run& run);

/// Pairs devices of the same model and platform, whatever the driver's version. Where several
/// qualify, the most similar are paired first.
Matches match_devices(const std::vector<DeviceInfo>& before, const std::vector<DeviceInfo>& after);

/// Follows `pairs` if there are any. Throws InputError unless each word in them names one device.
Matches match_devices(const Run& before, const Run& after, const Pairs& pairs);

/// A name without what drivers add and change: PoCL's "pthread-haswell-" in front, and Mesa's
/// "(LLVM 15.0.6, 256 bits)" behind.
std::string model_of(std::string_view name);

}  // namespace clprec
