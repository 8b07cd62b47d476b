#include "host/precision/findings_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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
  const auto& tolerance = findings.questions.tolerance;
  std::vector<Row> rows{{"Output", "largest error", "of double itself", "relative to"}};
  if (tolerance) rows[0].insert(rows[0].begin() + 1, fmt::format("at {:g}", *tolerance));
  for (const OutputFinding& output : findings.outputs) {
    Row& row = rows.emplace_back(Row{output_label(findings, output), error_text(output),
                                     output.reference_error
                                         ? figure_of(*output.reference_error, output.relative_to)
                                         : "not measured",
                                     std::string(name_in(explanations, output.relative_to))});
    if (tolerance)
      row.emplace(row.begin() + 1, name_in(tolerance_verdict_names, output.as_written));
  }
  return fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

std::string line_text(const LineFinding& line) {
  constexpr std::size_t longest_text = 400;
  constexpr std::string_view indent = "       ";
  std::string text =
      printable(fmt::format("{:<7}{}", fmt::format("{:.0f}%", 100 * line.share), line.place())) +
      "\n";
  const auto cut = [](const std::string& code) {
    return code.size() > longest_text ? code.substr(0, longest_text) + "..." : code;
  };
  text += wrapped(cut(line.text), indent);
  if (!line.expansion.empty()) text += wrapped("which expands to: " + cut(line.expansion), indent);
  if (!line.detail.empty()) text += wrapped("^ " + line.detail, indent);
  if (!line.mended_error || line.detail.empty()) return text;
  std::vector<std::string> needs;
  for (const SourceLine& other : line.needs) needs.push_back(short_place(other));
  needs.erase(std::unique(needs.begin(), needs.end()), needs.end());
  return text +
         wrapped(fmt::format("Computing and storing it in double{} leaves {}.",
                             needs.empty() ? ""
                                           : fmt::format(", with {} {},",
                                                         line.needs_users ? "its uses at"
                                                                          : "its operands from",
                                                         fmt::join(at_most(needs, 8), ", ")),
                             *line.mended_error == infinity
                                 ? "a wrong NaN, infinity or integer"
                                 : "a largest error of " + relative_text(*line.mended_error)),
                 indent);
}

std::string lines_table(const PrecisionFindings& findings) {
  constexpr std::size_t most_shown = 8;
  if (!findings.questions.ranks_lines) return "";
  std::string text;
  for (const OutputFinding& output : findings.outputs) {
    if (!output.nonfinite.origins.empty())
      text += wrapped(fmt::format("{} holds NaNs or infinities. {}", output.name,
                                  origins_text(output.nonfinite))) +
              "\n";
  }
  if (findings.lines.empty())
    return text + (has_unknown_error(findings) ? "Which lines lose the digits is unknown.\n\n"
                                               : "No line changes a result by its rounding.\n\n");
  text += "Share  line\n";
  for (std::size_t i = 0; i < std::min(findings.lines.size(), most_shown); ++i) {
    if (i == 0 || findings.lines[i].share >= 0.01) text += line_text(findings.lines[i]);
  }
  return text + "\n";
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

std::string output_label(const PrecisionFindings& findings, const OutputFinding& output) {
  const bool has_other_kernel =
      std::any_of(findings.outputs.begin(), findings.outputs.end(),
                  [&output](const OutputFinding& other) { return other.kernel != output.kernel; });
  return printable(has_other_kernel ? fmt::format("{} (of {})", output.name, output.kernel)
                                    : output.name);
}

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
  if (!findings.change_by_hand.empty()) text += indented(findings.change_by_hand, "  ");
  if (findings.questions.wants_patch && !findings.patch)
    text += "No patch was written, so the file of --patch is as it was.\n";
  return text;
}

}  // namespace clprec
