#include "host/precision/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/support/terminal.hpp"

namespace clprec {
namespace {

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
    return differs_from_itself(findings)
               ? "the results change from run to run, so the lines cannot be ranked"
               : "the ranking lacks the rounding to memory that keeps its type, which may matter "
                 "most";
  return questions.wants_patch && !findings.patch ? "no patch could be written" : "";
}

}  // namespace

double PrecisionFindings::uncertainty() const {
  double largest = 0;
  for (const OutputFinding& output : outputs) largest = std::max(largest, output.uncertainty());
  return largest;
}

bool has_unknown_error(const PrecisionFindings& findings) {
  return std::any_of(findings.outputs.begin(), findings.outputs.end(),
                     [](const OutputFinding& output) { return output.possible_error.has_value(); });
}

bool differs_from_itself(const PrecisionFindings& findings) {
  return std::any_of(findings.outputs.begin(), findings.outputs.end(),
                     [](const OutputFinding& output) { return output.repeat_error != 0; });
}

std::vector<std::string> outputs_that(const PrecisionFindings& findings,
                                      const std::function<bool(const OutputFinding&)>& test) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> names;
  for (const OutputFinding& output : findings.outputs) {
    if (test(output)) names.push_back(output.name);
  }
  return at_most(names, most_named);
}

ExitStatus exit_status(const PrecisionFindings& findings) {
  if (findings.as_written == ToleranceVerdict::misses ||
      has_reference_that_is(findings, ReferenceVerdict::not_rounding))
    return ExitStatus::violation;
  return open_question(findings).empty() ? ExitStatus::good : ExitStatus::incomplete;
}

std::string verdict_clause(const PrecisionFindings& findings) {
  const std::optional<double>& tolerance = findings.questions.tolerance;
  if (tolerance && findings.as_written == ToleranceVerdict::misses) {
    const auto missing = outputs_that(
        findings, [](const OutputFinding& o) { return o.as_written == ToleranceVerdict::misses; });
    const bool names_them = findings.outputs.size() > 1 && !missing.empty();
    return fmt::format("as written, the code misses {:g}{}", *tolerance,
                       names_them ? fmt::format(" in {}", fmt::join(missing, ", ")) : "");
  }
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

}  // namespace clprec
