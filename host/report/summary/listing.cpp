#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

std::string traits_text(const TypeInfo& type) {
  if (!type.supported) return "not supported";
  return fmt::format(
      "rounds {}, {} subnormals{}{}{}{}", type.round_to_nearest ? "to nearest" : "toward zero",
      type.subnormals ? "keeps" : "may flush", type.inf_nan ? "" : ", no inf or NaN",
      type.fma ? ", fma" : "",
      type.correctly_rounded_divide_sqrt ? ", correctly rounded divide and sqrt on request" : "",
      type.soft_float ? ", in software" : "");
}

std::string device_text(const DeviceInfo& device) {
  std::string text =
      device.api != Api::opencl
          ? fmt::format("  Device {}: {}\n    {}, judged by the rules of {}, {}, id {}\n",
                        device.index, printable(device.name),
                        name_in(device_kind_names, device.kind), text_of(device.standard).title,
                        printable(device.version), device.id)
          : fmt::format("  Device {}: {}\n    {}, {} profile, OpenCL C {}, driver {}, id {}\n",
                        device.index, printable(device.name),
                        name_in(device_kind_names, device.kind),
                        name_in(opencl_profile_names, device.profile), device.c_version,
                        printable(device.driver_version), device.id);
  if (!device.unusable.empty()) text += fmt::format("    Cannot be tested: {}\n", device.unusable);
  for (const Format* format : all_formats) {
    const TypeInfo& type = device.type(*format);
    text += fmt::format("    {:<7} {}{}\n", format->name, traits_text(type),
                        device.api == Api::opencl || !type.supported
                            ? ""
                            : fmt::format(", width{} {}", type.widths.size() == 1 ? "" : "s",
                                          fmt::join(type.widths, ",")));
  }
  return text;
}

}  // namespace

std::string unavailable_text(const std::vector<UnavailableDriver>& unavailable) {
  std::string text;
  for (const UnavailableDriver& missing : unavailable) {
    const std::string_view head = first_line(missing.reason);
    text +=
        fmt::format("{} {}: {}\n", missing.is_error ? "ERROR: could not load" : "No device from",
                    printable(missing.source), printable(head));
    if (head.size() < missing.reason.size())
      text += indented(missing.reason.substr(head.size() + 1), "    ");
  }
  return text;
}

std::string summary(const Listing& listing) {
  std::string text;
  for (const ListedPlatform& platform : listing.platforms) {
    const PlatformInfo& info = platform.info;
    text +=
        fmt::format("Platform {}: {}{}\n  {}\n  From {}\n", platform.index, printable(info.name),
                    info.vendor.empty() ? "" : " (" + printable(info.vendor) + ")",
                    printable(info.version), printable(platform.icd));
    if (!info.problem.empty()) text += fmt::format("  No device: {}\n", printable(info.problem));
    for (const DeviceInfo& device : info.devices) text += device_text(device);
  }
  return text + unavailable_text(listing.unavailable);
}

}  // namespace clprec
