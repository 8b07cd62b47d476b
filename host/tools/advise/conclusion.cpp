#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/support/terminal.hpp"
#include "host/tools/advise/advice.hpp"

namespace clprec {
namespace {

/// Whether device `a` needs a wider type than `b`. An unknown recommendation counts as the widest.
bool needs_more(const DeviceAdvice& a, const DeviceAdvice& b) {
  return b.recommendation && (!a.recommendation || a.recommendation > b.recommendation);
}

std::string tolerance_text(const Tolerance& tolerance) {
  std::vector<std::string> parts;
  if (tolerance.relative) parts.push_back(fmt::format("{:g}", *tolerance.relative));
  if (tolerance.absolute) parts.push_back(fmt::format("{:g} absolute", *tolerance.absolute));
  return fmt::format("{}", fmt::join(parts, " or "));
}

std::string inputs_judged_text(const Advice& advice) {
  if (advice.kind != Question::formula) return " in a tree sum of this data";
  if (advice.variables.empty()) return "";
  const std::uint64_t judged = advice.count - advice.undefined - advice.unsettled;
  if (judged != advice.count)
    return fmt::format(" on the {} of {} {} that have an exact value", with_commas(judged),
                       with_commas(advice.count), advice.sampled ? "sampled inputs" : "rows");
  return advice.sampled ? " on the sampled inputs"
         : judged == 1  ? " on the one row"
                        : " on all " + counted(judged, "row");
}

/// A phrase that says which inputs the advice covers. The inputs that were left out are named only
/// if `is_met`, since they cannot undo a miss.
std::string scope_text(const Advice& advice, bool is_met = true) {
  std::vector<std::string> limits;
  if (is_met && !advice.gaps.empty())
    limits.push_back(fmt::format("leaving out any with {} that underflow or overflow",
                                 fmt::join(advice.gaps, " or ")));
  if (is_met && !advice.untried_jumps.empty())
    limits.push_back(fmt::format("none beside a jump of '{}'{}", advice.untried_jumps[0],
                                 advice.untried_jumps.size() > 1 ? " or the like" : ""));
  for (const std::string& assumption : advice.assumptions) limits.push_back("with " + assumption);
  return inputs_judged_text(advice) +
         (limits.empty() ? "" : fmt::format(" ({})", fmt::join(limits, "; ")));
}

/// A warning to end the recommendation with, if the specification's bounds do not guarantee it on
/// other devices.
std::string other_devices_text(const TypeAdvice& type) {
  return type.estimated_rel_error && !type.estimated_to_meet
             ? "; another device may miss the tolerance"
             : "";
}

std::string why_not(const TypeAdvice& type) {
  if (type.causes.empty()) return "";
  const MissCause& first = type.causes.front();
  std::string cause = fmt::format(
      "in {}, {}{}", name_of(type.type), type.misses_in_tail ? "in a tail of the formula, " : "",
      first.point.empty() ? first.text : "rounding moves some inputs onto a singularity");
  for (const MissCause& one : type.causes) {
    if (!one.rewriting.empty())
      return fmt::format("{}. {}", cause, one.cure.substr(0, one.cure.size() - 1));
  }
  if (!type.root_abs_tolerance) return cause;
  return fmt::format("{}, but only {}--abs-tolerance {:g} would be met", cause,
                     type.misses_in_tail ? "by so little that " : "near a root, where ",
                     *type.root_abs_tolerance);
}

/// A warning about a singularity that any type hit. It matters for the wider types too, whose
/// samples may only have come near it.
std::string singularity_text(const Advice& advice) {
  for (const DeviceAdvice& device : advice.devices) {
    for (const TypeAdvice& type : device.types) {
      for (const MissCause& cause : type.causes) {
        if (!cause.point.empty()) return fmt::format(" Mind the singularity: {}.", cause.point);
      }
    }
  }
  return "";
}

/// The narrowest type that misses the tolerance as the formula is written but meets it in another
/// form, unless a narrower one meets it anyway. Null if there is none.
const TypeAdvice* cured_type(const DeviceAdvice& device) {
  for (const TypeAdvice& type : device.types) {
    if (type.meets || type.rewritten) return type.meets ? nullptr : &type;
  }
  return nullptr;
}

/// Replaces the conclusion of a device on which a rewriting lets a narrower type pass.
void lead_with_rewriting(const Advice& advice, DeviceAdvice& device) {
  const TypeAdvice* cured = cured_type(device);
  if (cured == nullptr || !device.recommendation || advice.unsettled != 0) return;
  std::string name(name_of(cured->type));
  name[0] = static_cast<char>(std::toupper(name[0]));
  device.conclusion =
      fmt::format("{} meets {}{} if you write {}{}. As written, {}{}.", name,
                  tolerance_text(advice.tolerance), scope_text(advice), cured->rewritten->changes,
                  cured->rewritten->is_portable ? "" : ", though another device may miss it",
                  device.recommendation == TypeChoice::none
                      ? "no type meets it"
                      : fmt::format("the formula needs {}", name_of(*device.recommendation)),
                  cured->misses_in_tail ? ", since it loses its digits in a tail" : "");
}

void recommend(const Advice& advice, DeviceAdvice& device) {
  const TypeAdvice* last = nullptr;
  for (const TypeAdvice& type : device.types) {
    // A double accumulator is shown but never recommended, since it too needs a device with double.
    if (type.type == TypeChoice::double_accumulator) continue;
    if (!type.problem.empty()) {
      device.conclusion = fmt::format("No advice: {} could not be measured.", name_of(type.type));
      return;
    }
    // Inputs whose exact value is unsettled were not judged, and a type is most likely to be wrong
    // there.
    if (type.meets && advice.unsettled != 0) {
      device.conclusion = fmt::format(
          "No advice: {} meets {}{}, but is unknown at {} more, where the exact value is not "
          "settled.",
          name_of(type.type), tolerance_text(advice.tolerance), scope_text(advice),
          with_commas(advice.unsettled));
      return;
    }
    if (type.meets) {
      const TypeAdvice* single = device.type(TypeChoice::f32);
      const bool has_price =
          single != nullptr && single->kernel_ns > 0 && type.type > TypeChoice::f32;
      device.recommendation = type.type;
      device.conclusion =
          fmt::format("Use {}: it is the narrowest type that meets {}{}{}{}.", name_of(type.type),
                      tolerance_text(advice.tolerance), scope_text(advice),
                      has_price ? fmt::format(", and takes {:.1f} times as long as float",
                                              type.kernel_ns / single->kernel_ns)
                                : "",
                      other_devices_text(type));
      return;
    }
    last = &type;
  }
  if (last == nullptr) {
    device.conclusion = "No advice: " + device.device.unusable + ".";
    return;
  }
  device.recommendation = TypeChoice::none;
  device.conclusion = fmt::format(
      "No type meets {}{}{}: {}.", tolerance_text(advice.tolerance), scope_text(advice, false),
      last->type == TypeChoice::f64 ? "" : ", since the device has no double", why_not(*last));
}

}  // namespace

const TypeAdvice* DeviceAdvice::type(TypeChoice choice) const {
  const auto found = std::find_if(types.begin(), types.end(),
                                  [choice](const TypeAdvice& t) { return t.type == choice; });
  return found != types.end() ? &*found : nullptr;
}

void conclude(Advice& advice) {
  advice.conclusion = "No advice: there is no device.";
  const DeviceAdvice* neediest = nullptr;
  for (DeviceAdvice& device : advice.devices) {
    recommend(advice, device);
    lead_with_rewriting(advice, device);
    if (neediest == nullptr || needs_more(device, *neediest)) neediest = &device;
  }
  if (neediest == nullptr) return;
  const TypeAdvice* cured = cured_type(*neediest);
  const bool is_cured_everywhere =
      cured != nullptr && neediest->recommendation &&
      std::all_of(advice.devices.begin(), advice.devices.end(), [&](const DeviceAdvice& device) {
        const TypeAdvice* type = device.type(cured->type);
        return type != nullptr && type->rewritten &&
               type->rewritten->text == cured->rewritten->text;
      });
  const bool everywhere =
      cured == nullptr &&
      std::all_of(advice.devices.begin(), advice.devices.end(), [&](const DeviceAdvice& device) {
        const TypeAdvice* type = device.type(neediest->recommendation.value_or(TypeChoice::none));
        return type != nullptr && type->meets;
      });
  advice.conclusion =
      advice.devices.size() == 1 ? neediest->conclusion
      : is_cured_everywhere
          ? neediest->conclusion + " The rewritten formula meets it on every device tried."
      : everywhere
          ? fmt::format("Use {}: it is the narrowest type that meets {}{} on every device tried.",
                        name_of(neediest->recommendation.value()), tolerance_text(advice.tolerance),
                        scope_text(advice))
          : fmt::format("On {}: {}", device_name(neediest->device), neediest->conclusion);
  if (any_error(advice.unavailable))
    advice.conclusion = "Unknown for the drivers that failed. On the others: " + advice.conclusion;
  advice.conclusion += singularity_text(advice);
}

ExitStatus exit_status(const Advice& advice) {
  bool incomplete = advice.devices.empty() || any_error(advice.unavailable);
  for (const DeviceAdvice& device : advice.devices) {
    if (device.recommendation == TypeChoice::none) return ExitStatus::violation;
    incomplete = incomplete || !device.recommendation ||
                 std::any_of(device.types.begin(), device.types.end(),
                             [](const TypeAdvice& t) { return !t.problem.empty(); });
  }
  return incomplete ? ExitStatus::incomplete : ExitStatus::good;
}

}  // namespace clprec
