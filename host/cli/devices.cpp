#include "host/cli/devices.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

void expect_driver(const std::string& pattern, const SelectedDevices& bench) {
  if (trimmed(pattern).empty()) throw InputError("--expect-driver is empty");
  if (bench.targets.empty()) {
    throw InputError(fmt::format("no device was found, and so not the driver '{}'\n{}", pattern,
                                 unavailable_text(bench.all_unavailable())));
  }
  for (const Target& target : bench.targets) {
    const DeviceInfo& info = target.info;
    const std::string found =
        fmt::format("{}; {}; {}; {}; {}; {}", info.platform, info.name, info.driver_version,
                    info.version, target.library_as_named, target.library);
    if (strcasestr(found.c_str(), pattern.c_str()) == nullptr &&
        fnmatch(fmt::format("*{}*", pattern).c_str(), found.c_str(), FNM_CASEFOLD) != 0)
      throw InputError(fmt::format("expected the driver '{}', but device {} is: {}", pattern,
                                   info.index, found));
  }
}

}  // namespace

Flags device_flags() {
  const std::vector<std::string> words{"all",   "cpu",    "gpu",  "amd",
                                       "intel", "nvidia", "pocl", "rusticl"};
  return {{.name = "--platform",
           .value = "WHICH",
           .help = "Platforms: all, a number from 'clprec list', part of a name, cpu or gpu",
           .choices = words},
          {.name = "--device",
           .value = "WHICH",
           .help = "Devices of those platforms, chosen the same way",
           .choices = words},
          {"--icd", "FILE", "Use only this driver: an .icd file or a library; may repeat", true},
          {"--expect-driver", "GLOB",
           "Stop unless this is part of each device's names, versions or library path; may repeat",
           true},
          {"--timeout", "SECONDS", "How long a case may go without progress (default 120)"}};
}

SelectedDevices::SelectedDevices(const Words& words)
    : selection{words.all("--icd"), words.one("--platform", "all"), words.one("--device", "all")},
      drivers(find_icds(selection.icds),
              words.amount("--timeout", "a positive number of seconds", false).value_or(120)),
      unavailable(drivers.listing().unavailable) {
  try {
    selected = select_devices(drivers.listing(), selection);
  } catch (const InputError& error) {
    // The driver that was meant may be one that did not load.
    throw InputError(fmt::format("{}\n{}", error.what(), unavailable_text(unavailable)));
  }
  const bool narrowed = selected.platforms.size() < drivers.listing().platforms.size();
  for (UnavailableDriver& missing : unavailable)
    missing.is_error = missing.is_error && (!narrowed || !selection.icds.empty());
  if (drivers.listing().platforms.empty() && unavailable.empty()) {
    unavailable.push_back({"this machine",
                           "no OpenCL driver is registered; install one, such as Debian's "
                           "pocl-opencl-icd, or name one with --icd"});
  }
  for (const std::size_t device : selected.devices) targets.push_back(drivers.targets()[device]);
  for (const std::string& pattern : words.all("--expect-driver")) expect_driver(pattern, *this);
  drivers.keep_only(targets);
}

std::vector<UnavailableDriver> SelectedDevices::all_unavailable() const {
  std::vector<UnavailableDriver> all = unavailable;
  for (const std::size_t place : selected.platforms) {
    const PlatformInfo& platform = drivers.listing().platforms[place].info;
    if (!platform.problem.empty()) all.push_back({platform.name, platform.problem});
  }
  return all;
}

std::string SelectedDevices::selector_of(const Target& target) const {
  std::string selector;
  for (const std::string& icd : selection.icds) selector += " --icd " + shell_word(icd);
  return drivers.targets().size() > 1 ? fmt::format("{} --device {}", selector, target.info.index)
                                      : selector;
}

}  // namespace clprec
