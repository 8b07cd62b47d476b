// The JSON of `clprec digits`, and the page that shows it.
#include "host/diagnosis/shared_json.hpp"
#include "host/report/page.hpp"
#include "host/tools/digits/findings.hpp"

namespace clprec {
namespace {

Json marked_json(const MarkedLine& line) {
  return {{"line", line.number}, {"parts", list_of(line.parts, [](const auto& part) {
                                    return Json{{"text", part.first},
                                                {"mark", name_of(part.second)}};
                                  })}};
}

Json digits_json(const DigitsFindings& findings) {
  const auto verdict_json = [&findings](ToleranceVerdict verdict) {
    return findings.tolerance ? Json(name_in(tolerance_verdict_names, verdict)) : Json();
  };
  const auto output_json = [&](const OutputDigits& output) {
    const std::optional<DeviceTolerance>& tolerance = output.tolerance;
    return Json{{"name", output.name},
                {"error", error_json(output.error)},
                {"digits", or_null(output.digits)},
                {"tolerance", tolerance ? Json{{"ulp", tolerance->ulp},
                                               {"atol", tolerance->atol},
                                               {"rtol", tolerance->rtol}}
                                        : Json()},
                {"command", output.command},
                {"as_written", verdict_json(output.verdict)},
                {"largest_move", output.error ? error_json(output.bound) : Json()},
                {"shared_error", or_null(output.shared_error)},
                {"median_digits", or_null(output.median_digits)},
                {"measure", name_in(relative_to_names, output.relative_to)},
                {"numbers", output.judged},
                {"set_aside", output.set_aside},
                {"constants", output.constants},
                {"worst", output.worst},
                {"change", output.change_of_form},
                {"doubts", output.doubts},
                {"notes", output.notes},
                {"all_lines", output.all_lines},
                {"text", list_of(output.lines, marked_json)}};
  };
  const auto line_json = [](const RankedLine& line) {
    return Json{{"kernel", line.kernels.at(0)},
                {"file", line.line.file},
                {"line", line.line.number},
                {"share", line.share},
                {"function", line.function},
                {"kernels", line.kernels},
                {"text", line.text},
                {"argument", line.argument}};
  };
  const auto trial_json = [&](const DoubleTrial& trial) {
    return Json{{"kernels", trial.kernels},
                {"exact_arguments", !trial.moves_arguments},
                {"error", error_json(trial.error)},
                {"verdict", verdict_json(trial.verdict)}};
  };
  return {{"program", findings.program},
          {"devices", list_of(findings.devices,
                              [](const step::Device& device) {
                                return Json{{"platform", trimmed(device.platform)},
                                            {"name", trimmed(device.name)},
                                            {"driver_version", trimmed(device.driver_version)}};
                              })},
          {"verdict", closing_line(findings)},
          {"runs", findings.runs},
          {"random_runs", findings.random_runs},
          {"confidence", findings.confidence()},
          {"rewriting", name_of(findings.faithfulness)},
          {"problem", findings.problem},
          {"failure", findings.failure},
          {"unswapped", list_of(findings.unswapped,
                                [](const auto& kernel) {
                                  return Json{{"kernel", kernel.first}, {"reason", kernel.second}};
                                })},
          {"outputs", list_of(findings.outputs, output_json)},
          {"lines", list_of(findings.lines, line_json)},
          {"trials", list_of(findings.trials, trial_json)},
          {"needs_double", or_null(findings.need)},
          {"conclusion", findings.conclusion},
          {"reference", findings.references},
          {"notes", remarks_on_method(findings)}};
}

}  // namespace

std::string json_document(const DigitsFindings& findings) {
  return document(digits_json(findings));
}

std::string digits_page(const DigitsFindings& findings) {
  return page("clprec: the right digits", pages::digits,
              dump(followed_by(digits_json(findings), {{"sources", findings.sources}})));
}

}  // namespace clprec
