#include "host/tools/list/list.hpp"

#include <algorithm>

#include "host/runner/selected_devices.hpp"

namespace clprec {

Listing list_devices(const DeviceSelection& selection) {
  const SelectedDevices devices(selection);
  const std::vector<std::size_t>& chosen = devices.selected.devices;
  Listing listing{{}, devices.unavailable};
  for (const std::size_t place : devices.selected.platforms) {
    ListedPlatform& platform =
        listing.platforms.emplace_back(devices.drivers.listing().platforms[place]);
    std::erase_if(platform.info.devices, [&](const DeviceInfo& device) {
      return !std::ranges::contains(chosen, device.index);
    });
  }
  return listing;
}

ExitStatus exit_status(const Listing& listing) {
  const bool has_device =
      std::any_of(listing.platforms.begin(), listing.platforms.end(),
                  [](const ListedPlatform& platform) { return !platform.info.devices.empty(); });
  return has_device && !any_error(listing.unavailable) ? ExitStatus::good : ExitStatus::incomplete;
}

}  // namespace clprec
