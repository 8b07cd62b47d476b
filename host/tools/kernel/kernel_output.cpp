#include "host/tools/kernel/kernel_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/shared_json.hpp"
#include "host/precision/findings_text.hpp"
#include "host/report/summary/summary.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

std::string steps_text(const ExperimentLog& steps, const char* indent) {
  std::vector<Row> rows;
  for (const auto& [what, found] : steps) rows.push_back({indent + what, printable(found)});
  return fmt::format("{}", fmt::join(aligned(rows), ""));
}

std::string causes_text(const std::vector<DifferenceCause>& causes) {
  std::string text = causes.empty() ? "No cause of a difference was found.\n" : "";
  for (const DifferenceCause& cause : causes) {
    text += fmt::format("Cause: {}{}{}{}\n{}{}", name_of(cause.kind),
                        cause.device.empty() ? "" : ", on ", cause.device,
                        cause.fails ? "" : " (within the tolerance)", wrapped(cause.evidence, "  "),
                        wrapped(cause.change, "  "));
  }
  return text;
}

/// One line for each kind of sensitivity. It leaves out the evidence, which the steps already show.
std::string sensitivities_text(const std::vector<DifferenceCause>& causes) {
  std::map<std::string_view, std::pair<std::vector<std::string>, std::string>> by_kind;
  for (const DifferenceCause& cause : causes) {
    by_kind[name_of(cause.kind)].first.push_back(cause.device);
    by_kind[name_of(cause.kind)].second = cause.change;
  }
  std::string text;
  for (const auto& [kind, found] : by_kind)
    text += wrapped(
        fmt::format("Sensitive to {} on {}. {}", kind, fmt::join(found.first, ", "), found.second));
  return text;
}

std::string option_text(const CompareTolerance& tolerance) {
  return tolerance.atol != 0 ? fmt::format("--atol {:g}", tolerance.atol)
                             : fmt::format("--ulp {:g}", tolerance.ulp);
}

std::string precision_text(const OutputPrecision& precision) {
  if (precision.changed) return counted(*precision.changed, "integer", "changes", "change");
  if (precision.vanishes) return "almost zero in double: it is itself a rounding error";
  if (!precision.digits || !precision.least_digits) return "not measured";
  return fmt::format("{:.1f} digits norm-wise, {:.1f} at worst", *precision.digits,
                     *precision.least_digits);
}

std::string outputs_text(const Diagnosis& diagnosis) {
  if (diagnosis.outputs.empty()) return "";
  std::vector<Row> rows{{"Output", "tolerance", "float against double"}};
  for (const auto& [place, output] : diagnosis.outputs) {
    rows.push_back({printable(output.name),
                    !output.tolerance   ? "none is justified"
                    : output.is_integer ? "exact"
                                        : option_text(*output.tolerance),
                    precision_text(output.precision)});
  }
  return fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

std::string tolerance_text(const Diagnosis& diagnosis) {
  const auto& tolerance = diagnosis.tolerance;
  const auto& causes = diagnosis.causes;
  if (std::any_of(causes.begin(), causes.end(),
                  [](const DifferenceCause& c) { return c.bars_tolerance; }))
    return "No tolerance is justified until that is mended or explained.\n";
  if (!tolerance)
    return diagnosis.outputs.empty() ? ""
                                     : "No tolerance is justified for an output that changes by "
                                       "far more than rounding.\n";
  if (tolerance->ulp == 0 && tolerance->atol == 0)
    return diagnosis.devices.size() > 1 ? "No legal variation changed a value, so these inputs "
                                          "need no tolerance on these devices.\n"
                                        : "No legal variation changed a value on this device. "
                                          "Another device may still differ from it.\n";
  return fmt::format(
      "A justified tolerance is {}: twice the largest legal difference seen on these inputs.\n",
      option_text(*tolerance));
}

/// Names what was compared, and what was not checked.
std::string pass_text(const Diagnosis& diagnosis) {
  std::vector<std::string> limits = diagnosis.unchecked;
  bool has_sizes = false;
  for (std::size_t d = 0; d < diagnosis.devices.size(); ++d) {
    has_sizes = has_sizes || !diagnosis.devices[d].other_groups.empty();
    for (const std::string& variant : diagnosis.devices[d].failed_variants)
      limits.push_back(fmt::format("on {} the kernel did not run {}", device_label(d), variant));
  }
  const bool has_devices = diagnosis.devices.size() > 1;
  const std::string precision = verdict_clause(diagnosis.precision);
  return fmt::format("PASS: {} agree within the tolerance{}{}{}{}{}",
                     has_sizes && has_devices ? "repeats, work-group sizes and devices"
                     : has_sizes              ? "repeats and work-group sizes"
                     : has_devices            ? "repeats and devices"
                                              : "repeats",
                     has_devices ? "" : " on one device", precision.empty() ? "" : "; ", precision,
                     limits.empty() ? "" : "; but ", fmt::join(limits, "; and "));
}

std::string verdict_text(const Diagnosis& diagnosis) {
  const ExitStatus status = exit_status(diagnosis);
  if (status == ExitStatus::good) return pass_text(diagnosis);
  const bool has_cause = std::any_of(diagnosis.causes.begin(), diagnosis.causes.end(),
                                     [](const DifferenceCause& c) { return c.fails; });
  if (!has_cause && exit_status(diagnosis.precision) != ExitStatus::good)
    return (status == ExitStatus::violation ? "FAIL: " : "INCOMPLETE: ") +
           verdict_clause(diagnosis.precision);
  if (status == ExitStatus::incomplete) {
    const bool ran_everywhere =
        std::all_of(diagnosis.devices.begin(), diagnosis.devices.end(),
                    [](const DeviceDiagnosis& d) { return d.problem.empty(); });
    return ran_everywhere && !diagnosis.unanswered.empty()
               ? fmt::format("INCOMPLETE: {}", fmt::join(diagnosis.unanswered, "; and "))
               : "INCOMPLETE: the kernel did not run on every device";
  }
  const DifferenceCause& first = diagnosis.causes.front();
  if (first.device.empty()) return "FAIL: the kernel has a fault";
  if (first.kind == CauseKind::miscompilation) return "FAIL: the kernel is miscompiled";
  return first.kind == CauseKind::fast_math && first.fails
             ? "FAIL: a build option changes the results by more than the tolerance"
             : "FAIL: repeats, work-group sizes or devices differ by more than the tolerance";
}

Json steps_json(const ExperimentLog& steps) {
  Json list = Json::array();
  for (const auto& [what, found] : steps) list.push_back({{"varied", what}, {"found", found}});
  return list;
}

Json double_comparison_json(const DoubleComparison& against_double) {
  Json json{{"obstacle", against_double.why_not_tried}};
  if (!against_double.why_not_tried.empty()) return json;
  const auto fewest = [&against_double](std::optional<double> OutputPrecision::* field) {
    std::optional<double> digits;
    for (const auto& [place, output] : against_double.outputs) {
      if (output.*field && (!digits || output.*field < digits)) digits = output.*field;
    }
    return or_null(digits);
  };
  json.update({{"digits", fewest(&OutputPrecision::digits)},
               {"least_digits", fewest(&OutputPrecision::least_digits)},
               {"float_seconds", against_double.float_seconds},
               {"double_seconds", against_double.double_seconds}});
  return json;
}

Json outputs_json(const Diagnosis& diagnosis) {
  Json list = Json::array();
  for (const auto& [place, output] : diagnosis.outputs) {
    const OutputPrecision& precision = output.precision;
    list.push_back({{"name", output.name},
                    {"digits", or_null(precision.digits)},
                    {"least_digits", or_null(precision.least_digits)},
                    {"changed_in_double", or_null(precision.changed)},
                    {"vanishes_in_double", precision.vanishes},
                    {"tolerance", or_null(output.tolerance)}});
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
  const bool has_no_findings =
      exit_status(diagnosis) == ExitStatus::incomplete && diagnosis.causes.empty();
  return fmt::format("{}{}\n{}{}{}{}{}{}{}", text, unavailable_text(diagnosis.unavailable),
                     outputs_text(diagnosis), sensitivities_text(diagnosis.sensitivities),
                     has_no_findings ? "" : causes_text(diagnosis.causes),
                     summary(diagnosis.cure, diagnosis.precision), tolerance_text(diagnosis),
                     summary(diagnosis.precision), wrapped(verdict_text(diagnosis)));
}

std::string json_document(const Diagnosis& diagnosis) {
  Json devices = Json::array();
  for (const DeviceDiagnosis& d : diagnosis.devices) {
    devices.push_back(device_json(
        {{"label", device_label(devices.size())}, {"id", d.device.id}}, d.device,
        {{"local", d.local},
         {"problem", d.problem},
         {"steps", steps_json(d.steps)},
         {"precision", d.against_double ? double_comparison_json(*d.against_double) : Json()}}));
  }
  Json body{{"kernel", diagnosis.kernel},
            {"verdict", verdict_text(diagnosis)},
            {"causes", diagnosis.causes},
            {"same_bits", or_null(diagnosis.cure)},
            {"sensitivities", diagnosis.sensitivities},
            {"tolerance", or_null(diagnosis.tolerance)},
            {"outputs", outputs_json(diagnosis)},
            {"steps", steps_json(diagnosis.steps)},
            {"notes", diagnosis.notes},
            {"absent", diagnosis.unavailable},
            {"devices", devices}};
  add_to_json(diagnosis.precision, body);
  return document(body);
}

}  // namespace clprec
