#include <fmt/format.h>

#include "host/model/json_types.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/kernel/diagnosis.hpp"

namespace clprec {
namespace {

using Steps = std::vector<std::pair<std::string, std::string>>;

std::string steps_text(const Steps& steps, const char* indent) {
  std::vector<Row> rows;
  for (const auto& [what, found] : steps) rows.push_back({indent + what, printable(found)});
  return fmt::format("{}", fmt::join(aligned(rows), ""));
}

std::string causes_text(const std::vector<DifferenceCause>& causes) {
  std::string text = causes.empty() ? "No cause of a difference was found.\n" : "";
  for (const DifferenceCause& cause : causes) {
    text += fmt::format("Cause: {}{}{}{}\n{}{}", cause.kind, cause.device.empty() ? "" : ", on ",
                        cause.device, cause.fails ? "" : " (within the tolerance)",
                        wrapped(cause.evidence, "  "), wrapped(cause.change, "  "));
  }
  return text;
}

/// The steps have the evidence already.
std::string sensitivities_text(const std::vector<DifferenceCause>& causes) {
  std::map<std::string, std::pair<std::vector<std::string>, std::string>> by_kind;
  for (const DifferenceCause& cause : causes) {
    by_kind[cause.kind].first.push_back(cause.device);
    by_kind[cause.kind].second = cause.change;
  }
  std::string text;
  for (const auto& [kind, found] : by_kind)
    text += wrapped(
        fmt::format("Sensitive to {} on {}. {}", kind, fmt::join(found.first, ", "), found.second));
  return text;
}

std::string tolerance_text(const Diagnosis& diagnosis) {
  const auto& tolerance = diagnosis.tolerance;
  if (!tolerance)
    return diagnosis.causes.empty()
               ? ""
               : "No tolerance is justified until that is mended or explained.\n";
  if (tolerance->ulp == 0 && tolerance->atol == 0)
    return "No legal variation changed a bit, so these inputs need no tolerance here.\n";
  return fmt::format(
      "A justified tolerance is {}: twice the largest legal difference seen on these inputs.\n",
      tolerance->atol != 0 ? fmt::format("--atol {:g}", tolerance->atol)
                           : fmt::format("--ulp {:g}", tolerance->ulp));
}

Json steps_json(const Steps& steps) {
  Json list = Json::array();
  for (const auto& [what, found] : steps) list.push_back({{"varied", what}, {"found", found}});
  return list;
}

Json causes_json(const std::vector<DifferenceCause>& causes) {
  Json list = Json::array();
  for (const DifferenceCause& cause : causes) {
    const Differences& d = cause.differences;
    list.push_back(
        {{"kind", cause.kind},
         {"device", cause.device},
         {"evidence", cause.evidence},
         {"change", cause.change},
         {"fails", cause.fails},
         {"gross", d.is_gross()},
         {"max_ulp",
          d.elements == 0 ? Json() : Json(d.special != 0 ? largest_double : d.max_ulp)}});
  }
  return list;
}

}  // namespace

std::string summary(const Diagnosis& diagnosis) {
  std::string text;
  for (std::size_t d = 0; d < diagnosis.devices.size(); ++d) {
    const DeviceDiagnosis& device = diagnosis.devices[d];
    text +=
        fmt::format("{}  {}{}\n{}{}\n", device_label(d), printable(device_name(device.device)),
                    device.local.empty() ? "" : ", in work-groups of " + shape_text(device.local),
                    steps_text(device.steps, "  "),
                    device.problem.empty() ? "" : indented("ERROR: " + device.problem, "  "));
  }
  text += steps_text(diagnosis.steps, "");
  for (const std::string& note : diagnosis.notes) text += wrapped(note);
  const ExitStatus status = exit_status(diagnosis);
  return fmt::format(
      "{}{}\n{}{}{}{}\n", text, unavailable_text(diagnosis.unavailable),
      sensitivities_text(diagnosis.sensitivities),
      status == ExitStatus::incomplete && diagnosis.causes.empty() ? ""
                                                                   : causes_text(diagnosis.causes),
      tolerance_text(diagnosis),
      status == ExitStatus::violation ? "FAIL: the results are not repeatable within the tolerance"
      : status == ExitStatus::incomplete
          ? "INCOMPLETE: the kernel did not run on every device"
          : "PASS: repeats, work-group sizes and devices agree within the tolerance");
}

std::string json_document(const Diagnosis& diagnosis) {
  Json devices = Json::array();
  for (const DeviceDiagnosis& d : diagnosis.devices) {
    Json precision;
    if (const auto& p = d.promotion) {
      precision = {{"obstacle", p->why_not_tried}};
      if (p->why_not_tried.empty())
        precision.update({{"digits", p->digits},
                          {"least_digits", p->least_digits},
                          {"float_seconds", p->float_seconds},
                          {"double_seconds", p->double_seconds}});
    }
    devices.push_back({{"label", device_label(devices.size())},
                       {"id", d.device.id},
                       {"platform", d.device.platform},
                       {"name", d.device.name},
                       {"driver_version", d.device.driver_version},
                       {"local", d.local},
                       {"problem", d.problem},
                       {"steps", steps_json(d.steps)},
                       {"precision", precision}});
  }
  const auto& tolerance = diagnosis.tolerance;
  return document(
      {{"kernel", diagnosis.kernel},
       {"causes", causes_json(diagnosis.causes)},
       {"sensitivities", causes_json(diagnosis.sensitivities)},
       {"tolerance", tolerance ? Json{{"ulp", tolerance->ulp}, {"atol", tolerance->atol}} : Json()},
       {"steps", steps_json(diagnosis.steps)},
       {"notes", diagnosis.notes},
       {"absent", diagnosis.unavailable},
       {"devices", devices}});
}

}  // namespace clprec
