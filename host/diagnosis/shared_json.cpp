#include "host/diagnosis/shared_json.hpp"

#include "host/measure/value_text.hpp"
#include "host/report/page.hpp"
#include "pages/sources.hpp"

namespace clprec {
namespace {

constexpr std::array<std::string_view, 3> candidate_kinds{"host-data", "arithmetic", "variable"};
constexpr std::array<std::string_view, 4> relative_to_names{"element", "median", "largest",
                                                            "exact"};

}  // namespace

void to_json(Json& json, const DifferenceCause& cause) {
  json = {
      {"kind", name_of(cause.kind)}, {"device", cause.device},
      {"evidence", cause.evidence},  {"change", cause.change},
      {"fails", cause.fails},        {"gross", cause.device.empty() || cause.difference.is_gross()},
      {"max_ulp", nullptr},          {"element", nullptr}};
  if (!cause.difference.differs()) return;
  const OutputDifference& output = cause.difference.outputs[0];
  const Differences& d = output.differences;
  const Mismatch one = output.worst_element();
  if (output.format != nullptr) json["max_ulp"] = d.special != 0 ? largest_double : d.max_ulp;
  json["element"] = {{"output", output.name},
                     {"index", one.index},
                     {"changed", d.differing},
                     {"values", Json::array({value_text(output.format, one.a, one.a_remainder),
                                             value_text(output.format, one.b, one.b_remainder)})}};
}

void to_json(Json& json, const CompareTolerance& tolerance) {
  json = {{"ulp", tolerance.ulp}, {"atol", tolerance.atol}};
}

void add_to_json(const PrecisionFindings& findings, Json& body) {
  for (Json& item : body["outputs"]) {
    item.update({{"error", nullptr}, {"measure", nullptr}, {"reference_error", nullptr}});
    for (const OutputFinding& output : findings.outputs) {
      if (item["name"] != output.name) continue;
      item.update({{"error", error_json(output.error.worst)},
                   {"measure", name_in(relative_to_names, output.relative_to)}});
      if (output.possible_error) item.update({{"error", nullptr}, {"digits", nullptr}});
      if (const auto& error = output.reference_error)
        item["reference_error"] = error_json(error->largest());
    }
  }
  for (const char* list : {"lines", "needs_double", "reference"}) body[list] = Json::array();
  for (const LineFinding& line : findings.lines) {
    body["lines"].push_back({{"file", line.line.file},
                             {"line", line.line.number},
                             {"share", line.share},
                             {"text", line.text},
                             {"how", or_null(line.how)},
                             {"detail", line.detail},
                             {"output", line.output}});
  }
  Json changes = Json::array();
  Json& names = body["needs_double"];
  for (const Candidate& candidate : findings.needs_double) {
    for (const std::string& name : candidate.names) {
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    }
    changes.push_back({{"kind", name_in(candidate_kinds, candidate.kind)},
                       {"names", candidate.names},
                       {"file", candidate.line.file},
                       {"line", candidate.line.number}});
  }
  for (const ReferenceFinding& reference : findings.references)
    body["reference"].push_back({{"name", reference.name},
                                 {"verdict", name_of(reference.verdict)},
                                 {"evidence", reference.evidence}});
  Json trials = Json::array();
  for (const TypeTrial& trial : findings.trials)
    trials.push_back({{"types", name_of(trial.types)},
                      {"error", error_json(trial.error)},
                      {"seconds", or_null(trial.seconds)}});
  body["recommendation"] = or_null(findings.recommendation);
  body["precision"] = {
      {"problem", findings.problem},
      {"faithful", findings.is_faithful},
      {"reference_device", findings.reference_device},
      {"conclusion", findings.conclusion},
      {"changes", changes},
      {"host_changes", findings.host_changes},
      {"trials", trials},
      {"patch", findings.patch.value_or("")},
      {"as_written", findings.questions.tolerance
                         ? Json(name_in(tolerance_verdict_names, findings.as_written))
                         : Json()},
      {"argument_error", error_json(findings.argument_error)},
      {"notes", findings.notes}};
}

std::string precision_page(const PrecisionFindings& findings, const std::string& json) {
  Json data = parse_json(json);
  data["sources"] = findings.sources;
  return page("clprec: where the digits go", pages::precision, dump(data));
}

}  // namespace clprec
