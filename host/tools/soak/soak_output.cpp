#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/model/json_parts.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/soak/soak.hpp"

namespace clprec {
namespace {

std::vector<int> flipped_bits(const SoakFault& fault) {
  std::vector<int> bits;
  for (std::uint32_t rest = fault.expected ^ fault.got; rest != 0; rest &= rest - 1)
    bits.push_back(std::countr_zero(rest));
  return bits;
}

std::string fault_text(const DeviceSoak& device, const SoakFault& fault) {
  const std::string when =
      fault.test == SoakTest::twin
          ? "against " + device_label(*device.twin)
          : fmt::format("in pass {}, after {}", fault.pass, duration_text(fault.seconds));
  return fmt::format("  FAULT {}: {}: {:#010x}, not {:#010x}; flipped bits: {}\n", when,
                     fault.place, fault.got, fault.expected, fmt::join(flipped_bits(fault), ","));
}

/// The share of the memory that was tested. It is never rounded up to 100%.
double percent_tested(const DeviceSoak& device) {
  return device.tested_bytes >= device.memory_bytes
             ? 100
             : std::min(99.9, 100 * static_cast<double>(device.tested_bytes) /
                                  static_cast<double>(device.memory_bytes));
}

/// A phrase for the least time, memory and patterns that any device was tested with.
std::string coverage_text(const std::vector<DeviceSoak>& devices) {
  // kernels/soak.cl has four patterns. Each takes two passes, one of them inverted.
  constexpr unsigned patterns = 4;
  unsigned patterns_done = patterns;
  double percent = 100;
  double seconds = infinity;
  for (const DeviceSoak& device : devices) {
    patterns_done = std::min(patterns_done, device.passes / 2);
    percent = std::min(percent, percent_tested(device));
    seconds = std::min(seconds, device.seconds);
  }
  return fmt::format("in {} of testing, on {}{}", duration_text(seconds),
                     devices.size() == 1
                         ? fmt::format("{:.3g}% of the device's memory", percent)
                         : fmt::format("at least {:.3g}% of each device's memory", percent),
                     patterns_done < patterns
                         ? fmt::format(", with only {} of the {} patterns", patterns_done, patterns)
                         : "");
}

}  // namespace

std::string summary(const Soak& soak) {
  std::string text;
  for (std::size_t d = 0; d < soak.devices.size(); ++d) {
    const DeviceSoak& device = soak.devices[d];
    text += fmt::format("{}  {}, id {}\n", device_label(d), printable(device_name(device.device)),
                        printable(device.device.id));
    if (device.passes != 0) {
      text += fmt::format(
          "  {} passes over {} MiB ({:.3g}% of its memory) and {} launches of arithmetic in {}{}: "
          "{}\n",
          with_commas(device.passes), with_commas(device.tested_bytes >> 20),
          percent_tested(device), with_commas(device.launches), duration_text(device.seconds),
          device.twin ? ", compared with " + device_label(*device.twin) : "",
          counted(device.fault_count, "fault"));
    }
    for (const SoakFault& fault : device.faults) text += fault_text(device, fault);
    if (!device.problem.empty()) text += indented("ERROR: " + device.problem, "  ");
  }
  const ExitStatus status = exit_status(soak);
  return text + unavailable_text(soak.unavailable) +
         (status == ExitStatus::violation ? "FAIL: some bits were wrong; suspect the board, its "
                                            "cooling, its power or its clocks\n"
          : status == ExitStatus::incomplete
              ? "INCOMPLETE: not every device could be tested to the end\n"
              : "PASS: no bit was wrong " + coverage_text(soak.devices) + "\n");
}

std::string json_document(const Soak& soak) {
  Json devices = Json::array();
  for (const DeviceSoak& d : soak.devices) {
    Json faults = Json::array();
    for (const SoakFault& f : d.faults) {
      faults.push_back(
          {{"test", name_in(std::array{"memory", "identity", "repeat", "twin"}, f.test)},
           {"place", f.place},
           {"position", f.position},
           {"expected", f.expected},
           {"got", f.got},
           {"bits", flipped_bits(f)},
           {"pass", f.pass},
           {"seconds", f.seconds}});
    }
    devices.push_back(device_json({{"id", d.device.id}}, d.device,
                                  {{"memory_bytes", d.memory_bytes},
                                   {"tested_bytes", d.tested_bytes},
                                   {"passes", d.passes},
                                   {"launches", d.launches},
                                   {"seconds", d.seconds},
                                   {"twin", or_null(d.twin)},
                                   {"problem", d.problem},
                                   {"fault_count", d.fault_count},
                                   {"faults", faults}}));
  }
  return document({{"absent", soak.unavailable}, {"devices", devices}});
}

}  // namespace clprec
