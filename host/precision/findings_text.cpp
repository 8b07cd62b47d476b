#include "host/precision/findings_text.hpp"

#include <fmt/format.h>

#include "host/support/terminal.hpp"

namespace clprec {

namespace {

std::string figure_of(const OutputError& error, RelativeTo relative_to) {
  std::string changed = counted(error.changed, "integer", "changes", "change");
  if (relative_to == RelativeTo::exact) return changed;
  return relative_text(error.worst) + (error.changed != 0 ? ", and " + changed : "");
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

}  // namespace clprec
