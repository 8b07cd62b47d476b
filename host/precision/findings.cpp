#include "host/precision/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/model/json_parts.hpp"
#include "host/report/page.hpp"
#include "host/support/terminal.hpp"
#include "pages/sources.hpp"

namespace clprec {
namespace {

constexpr std::array<std::string_view, 3> candidate_kinds{"host-data", "arithmetic", "variable"};
constexpr std::array<std::string_view, 4> relative_to_names{"element", "median", "largest",
                                                            "exact"};

std::string figure_of(const OutputError& error, RelativeTo relative_to) {
  std::string changed = fmt::format("{} integer(s) change", with_commas(error.changed));
  if (relative_to == RelativeTo::exact) return changed;
  return relative_text(error.worst) + (error.changed != 0 ? ", and " + changed : "");
}

bool has_unknown_error(const PrecisionFindings& findings) {
  return std::any_of(findings.outputs.begin(), findings.outputs.end(),
                     [](const OutputFinding& output) { return output.possible_error.has_value(); });
}

bool has_reference_that_is(const PrecisionFindings& findings, ReferenceVerdict verdict) {
  return std::any_of(findings.references.begin(), findings.references.end(),
                     [verdict](const ReferenceFinding& r) { return r.verdict == verdict; });
}

/// A clause that names the first unanswered question. Empty if there is none.
std::string open_question(const PrecisionFindings& findings) {
  const PrecisionQuestions& questions = findings.questions;
  if (questions.are_asked() && !findings.problem.empty())
    return "a question about precision has no answer";
  if (questions.tolerance && findings.as_written == ToleranceVerdict::unknown)
    return fmt::format("whether the code meets {:g} is unknown", *questions.tolerance);
  if (questions.tolerance && !findings.recommendation) return "no type can be recommended";
  if (has_reference_that_is(findings, ReferenceVerdict::unknown))
    return "whether rounding explains a reference is unknown";
  if (questions.ranks_lines && has_unknown_error(findings))
    return "the ranking lacks the rounding to memory that keeps its type, which may matter most";
  return questions.wants_patch && !findings.patch ? "no patch could be written" : "";
}

std::string errors_table(const PrecisionFindings& findings) {
  constexpr std::array explanations{"each element",
                                    "each element, or the median size if that is larger",
                                    "the largest element", "-"};
  std::vector<Row> rows{{"Output", "largest error", "of double itself", "relative to"}};
  for (const OutputFinding& output : findings.outputs) {
    rows.push_back({printable(output.name), error_text(output),
                    output.reference_error ? figure_of(*output.reference_error, output.relative_to)
                                           : "not measured",
                    std::string(name_in(explanations, output.relative_to))});
  }
  return fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

std::string lines_table(const PrecisionFindings& findings) {
  constexpr std::size_t most_shown = 8;
  constexpr std::size_t longest_text = 80;
  if (!findings.questions.ranks_lines) return "";
  if (findings.lines.empty())
    return has_unknown_error(findings) ? "Which lines lose the digits is unknown.\n\n"
                                       : "No line changes a result by its rounding.\n\n";
  std::vector<Row> rows{{"Share", "line", ""}};
  for (const LineFinding& line : findings.lines) {
    if (rows.size() > 1 && (line.share < 0.01 || &line - findings.lines.data() == most_shown))
      break;
    rows.push_back(
        {fmt::format("{:.0f}%", 100 * line.share),
         printable(fmt::format("{}:{}", std::filesystem::path(line.line.file).filename().string(),
                               line.line.number)),
         printable(line.text.size() > longest_text ? line.text.substr(0, longest_text) + "..."
                                                   : line.text)});
    if (!line.detail.empty()) rows.push_back({"", "", "^ " + printable(line.detail)});
  }
  return fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

std::string trials_table(const PrecisionFindings& findings) {
  if (findings.trials.empty()) return "";
  std::vector<Row> rows{{"Types", "largest error", "time"}};
  for (const TypeTrial& trial : findings.trials)
    rows.push_back({std::string(name_of(trial.types)), relative_text(trial.error),
                    trial.seconds ? fmt::format("{:.3g} ms", *trial.seconds * 1e3) : "simulated"});
  return fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

}  // namespace

std::string relative_text(double error) { return error == 0 ? "0" : fmt::format("{:.1e}", error); }

std::string error_text(const OutputFinding& output) {
  if (!output.possible_error) return figure_of(output.error, output.relative_to);
  return *output.possible_error == infinity
             ? "unknown"
             : "unknown, up to about " + relative_text(*output.possible_error);
}

ExitStatus exit_status(const PrecisionFindings& findings) {
  if (findings.as_written == ToleranceVerdict::misses ||
      has_reference_that_is(findings, ReferenceVerdict::not_rounding))
    return ExitStatus::violation;
  return open_question(findings).empty() ? ExitStatus::good : ExitStatus::incomplete;
}

std::string verdict_clause(const PrecisionFindings& findings) {
  const std::optional<double>& tolerance = findings.questions.tolerance;
  if (tolerance && findings.as_written == ToleranceVerdict::misses)
    return fmt::format("as written, the code misses {:g}", *tolerance);
  if (has_reference_that_is(findings, ReferenceVerdict::not_rounding))
    return "rounding does not explain a reference";
  if (std::string open = open_question(findings); !open.empty()) return open;
  std::vector<std::string> clauses = findings.unchecked;
  if (tolerance) {
    clauses.insert(clauses.begin(),
                   fmt::format("as written, the code meets {:g}{}", *tolerance, findings.scope));
  } else if (has_unknown_error(findings)) {
    clauses.emplace_back("the error against double is unknown");
  }
  return fmt::format("{}", fmt::join(clauses, "; "));
}

std::string summary(const PrecisionFindings& findings) {
  if (!findings.questions.are_asked()) return "";
  if (!findings.problem.empty())
    return "\nNothing is concluded about precision:\n" + indented(findings.problem, "  ");
  std::string text =
      fmt::format("\nAgainst double on {}. The rewritten code gives the original's bits.\n",
                  printable(findings.reference_device));
  for (const std::string& note : findings.notes) text += wrapped(note);
  text += errors_table(findings) + lines_table(findings) + trials_table(findings);
  for (const ReferenceFinding& reference : findings.references)
    text += wrapped(fmt::format("Reference {} for {}: {}. {}", reference.file, reference.name,
                                name_of(reference.verdict), reference.evidence));
  if (findings.questions.tolerance)
    text +=
        wrapped(fmt::format("Recommendation: {}. {}",
                            findings.recommendation ? name_of(*findings.recommendation) : "unknown",
                            findings.conclusion));
  if (findings.questions.wants_patch && !findings.patch)
    text += "No patch was written, so the file of --patch is as it was.\n";
  return text;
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
