#include "host/tools/kernel/precision.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// Fewer digits than this are reported as a sensitivity.
constexpr double enough_digits = 6;

std::string why_not_promoted(const UserKernel& kernel, const Target& target) {
  if (!target.info.type(binary64).supported) return "the device has no double";
  if (!uses_float(kernel.reach)) return "the kernel has no float";
  const std::string reason = why_promotion_is_unsafe(kernel.source, kernel.reach);
  return reason.empty() ? "" : "promotion is unsafe, since " + reason;
}

OutputPrecision precision_of(const Element& element, const Differences& d) {
  if (element.format == nullptr) return {.changed = d.differing};
  // Rounding to the output's type alone costs this much.
  const auto digits = [&](double error) {
    return d.special != 0
               ? 0
               : std::max(0.0, -std::log10(std::max(error, pow2(-element.format->precision))));
  };
  // Rounding errors are 2^29 times as small in double.
  return {digits(d.normwise), digits(d.max_relative), std::nullopt,
          d.special == 0 && d.normwise > 0x1p20};
}

bool is_less_precise(const OutputPrecision& a, const OutputPrecision& b) {
  return a.digits ? !b.digits || a.digits < b.digits : a.changed > b.changed;
}

}  // namespace

Promotion try_in_double(const UserKernel& kernel, const Target& target, const Sizes& local,
                        const KernelRun& base, const std::function<void(const KernelRun&)>& keep) {
  Promotion promotion{why_not_promoted(kernel, target)};
  if (!promotion.why_not_tried.empty()) return promotion;
  try {
    const Variant variant{.local = local, .is_promoted = true};
    const KernelRun wide = kernel.run(target, variant);
    keep(wide);
    promotion.difference = difference_between(base, wide);
    for (const auto& [place, output] : base.outputs) {
      if (output.is_written) promotion.outputs[place] = precision_of(*output.element, {});
    }
    for (const OutputDifference& found : promotion.difference.outputs)
      promotion.outputs[found.place] =
          precision_of(*base.outputs.at(found.place).element, found.differences);
    promotion.float_seconds = base.seconds;
    promotion.double_seconds = wide.seconds;
    for (int i = 0; i < 4 && wide.seconds < 0.5; ++i)
      promotion.double_seconds =
          std::min(promotion.double_seconds, kernel.run(target, variant).seconds);
  } catch (const KernelFailure& failure) {
    return {fmt::format("in double, {}", first_line(failure.what()))};
  }
  return promotion;
}

void report_precision(Promotion promotion, std::size_t place, Diagnosis& diagnosis) {
  std::vector<std::string> findings;
  std::vector<std::string> losers;
  for (const auto& [parameter, precision] : promotion.outputs) {
    if (!diagnosis.outputs.contains(parameter)) continue;
    OutputDiagnosis& output = diagnosis.outputs.at(parameter);
    if (is_less_precise(precision, output.precision)) output.precision = precision;
    findings.push_back(
        precision.changed ? fmt::format("in {}, {} integer(s) change", output.name,
                                        with_commas(*precision.changed))
        : precision.vanishes
            ? fmt::format("{} is almost zero in double", output.name)
            : fmt::format("{} keeps {:.1f} digits", output.name, precision.digits.value_or(0)));
    if (precision.changed > 0U ||
        (precision.digits.value_or(enough_digits) < enough_digits && !precision.vanishes))
      losers.push_back(output.name);
  }
  const std::string text =
      fmt::format("{}; float takes {:.3g} ms, and double {:.3g} ms", fmt::join(findings, "; "),
                  promotion.float_seconds * 1e3, promotion.double_seconds * 1e3);
  DeviceDiagnosis& device = diagnosis.devices[place];
  device.steps.emplace_back("Float as double", promotion.why_not_tried.empty()
                                                   ? text
                                                   : "not tried: " + promotion.why_not_tried);
  if (!losers.empty()) {
    diagnosis.sensitivities.push_back(
        {"precision", device_label(place),
         fmt::format("Against the same kernel in double, {}.", text),
         fmt::format("Double gives other values in {}, and any change of rounding may do so too. "
                     "If that matters, try double or a better conditioned method.",
                     fmt::join(losers, ", ")),
         false, promotion.difference});
  }
  device.promotion = std::move(promotion);
}

}  // namespace clprec
