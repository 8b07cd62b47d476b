// `list` and `profile`.
#include <algorithm>

#include "host/cli/commands.hpp"
#include "host/cli/devices.hpp"
#include "host/model/json.hpp"
#include "host/report/summary/summary.hpp"
#include "host/runner/profile.hpp"

namespace clprec {
namespace {

Outcome list(const Words& words) {
  const SelectedDevices bench(words);
  Listing listing{{}, bench.unavailable};
  for (const std::size_t place : bench.selected.platforms) {
    ListedPlatform platform = bench.drivers.listing().platforms[place];
    std::erase_if(platform.info.devices, [&](const DeviceInfo& device) {
      return std::count(bench.selected.devices.begin(), bench.selected.devices.end(),
                        device.index) == 0;
    });
    listing.platforms.push_back(platform);
  }
  return {summary(listing),
          any_error(listing.unavailable) || bench.targets.empty() ? ExitStatus::incomplete
                                                                  : ExitStatus::good,
          {{"--json", [listing] { return json_document(listing); }}}};
}

Outcome profile(const Words& words) {
  const SelectedDevices bench(words);
  Profiles profiles{{}, bench.all_unavailable()};
  for (const Target& target : bench.targets) profiles.rows.push_back(device_profile(target));
  for (Profile& host : host_profiles()) profiles.rows.push_back(std::move(host));
  return {summary(profiles),
          exit_status(profiles),
          {{"--json", [profiles] { return json_document(profiles); }}}};
}

}  // namespace

Command list_command() {
  return {"list",
          "Show the drivers, their devices and their floating-point traits",
          device_flags() + output_flags({"--json"}),
          {"clprec list --platform gpu"},
          list};
}

Command profile_command() {
  return {"profile",
          "Set how each device and the host round, fuse and flush beside what they claim",
          device_flags() + output_flags({"--json"}),
          {"clprec profile"},
          profile};
}

}  // namespace clprec
