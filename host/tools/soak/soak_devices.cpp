#include "host/tools/soak/soak_devices.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "host/runner/script.hpp"
#include "host/runner/selected_devices.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

void reject_excess_memory(const Target& target, const SoakOptions& options) {
  if (!options.bytes || !target.info.unusable.empty()) return;
  try {
    Script script(target);
    const std::uint64_t all =
        script.describe(script.build("kernel void nothing() {}")).memory_bytes;
    if (*options.bytes <= static_cast<double>(all)) return;
    throw InputError(fmt::format("--memory asks for {:.0f} MiB, but {} has only {} MiB",
                                 *options.bytes / 0x1p20, target.info.name, all >> 20));
  } catch (const WorkerLost&) {
    return;  // The soak meets the same failure, and reports it.
  }
}

}  // namespace

Soak soak_devices(const DeviceSelection& selection, const SoakOptions& options) {
  SelectedDevices devices(selection);
  for (const Target& target : devices.targets) reject_excess_memory(target, options);
  devices.drivers.keep_only({});  // soak() starts a worker for each device.
  std::fputs(fmt::format("Soaking {} for {}\n", counted(devices.targets.size(), "device"),
                         duration_text(options.seconds))
                 .c_str(),
             stderr);
  return {soak(devices.targets, options), devices.all_unavailable()};
}

}  // namespace clprec
