#include "host/tools/soak/soak_devices.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "host/runner/selected_devices.hpp"
#include "host/support/terminal.hpp"

namespace clprec {

Soak soak_devices(const DeviceSelection& selection, const SoakOptions& options) {
  SelectedDevices devices(selection);
  devices.drivers.keep_only({});  // soak() starts a worker for each device.
  std::fputs(fmt::format("Soaking {} device(s) for {}\n", devices.targets.size(),
                         duration_text(options.seconds))
                 .c_str(),
             stderr);
  return {soak(devices.targets, options), devices.all_unavailable()};
}

}  // namespace clprec
