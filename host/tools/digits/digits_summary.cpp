// The verdict of `clprec digits`, and its text for the terminal.
#include <fmt/ranges.h>

#include <algorithm>

#include "host/precision/findings_text.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/digits/marked_lines.hpp"

namespace clprec {
namespace {

constexpr std::size_t most_shown_lines = 16;
constexpr std::size_t most_shown_rankings = 8;
constexpr std::size_t shown_columns = 108;

std::vector<std::string> names_with(const DigitsFindings& findings, ToleranceVerdict verdict) {
  std::vector<std::string> names;
  for (const OutputDigits& output : findings.outputs) {
    if (findings.tolerance && output.verdict == verdict) names.push_back(output.name);
  }
  return names;
}

const ReferenceFinding* reference_with(const DigitsFindings& findings, ReferenceVerdict verdict) {
  const auto found = std::ranges::find(findings.references, verdict, &ReferenceFinding::verdict);
  return found != findings.references.end() ? &*found : nullptr;
}

/// Each of these two is a clause, and empty if there is no reason.
std::string why_digits_fail(const DigitsFindings& findings) {
  if (!findings.failure.empty()) return findings.failure;
  if (const auto names = names_with(findings, ToleranceVerdict::misses); !names.empty())
    return fmt::format("{} {} {:g}", fmt::join(at_most(names, 4), ", "),
                       names.size() == 1 ? "misses" : "miss", findings.tolerance.value());
  const ReferenceFinding* reference = reference_with(findings, ReferenceVerdict::not_rounding);
  return reference != nullptr ? "rounding does not explain " + reference->file : "";
}

std::string why_digits_are_unknown(const DigitsFindings& findings) {
  if (!findings.problem.empty()) return findings.problem;
  if (!findings.doubts.empty()) return findings.doubts[0];
  for (const OutputDigits& output : findings.outputs) {
    for (const std::string& doubt : output.doubts) {
      if (findings.tolerance || doubt != output.change_of_form)
        return fmt::format("in {}, {}", output.name, doubt);
    }
  }
  if (!findings.unanswered.empty()) return findings.unanswered[0];
  const ReferenceFinding* reference = reference_with(findings, ReferenceVerdict::unknown);
  return reference != nullptr ? "it is unknown whether rounding explains " + reference->file : "";
}

std::string output_heading(const OutputDigits& output, std::optional<double> tolerance) {
  std::string text = fmt::format("{}: {}", output.name, counted(output.judged, "number"));
  if (output.error == infinity) {
    text += fmt::format(". The worst, {}, is a NaN or an infinity in only some runs", output.worst);
  } else if (output.error) {
    // Only an error that every rounding may share can exceed the largest move.
    const bool is_suspected = output.shared_error && *output.error > output.bound;
    text += output.worst.empty()
                ? ", and none moves"
                : fmt::format(
                      ". The worst, {}, {} {:.1f} right digits: its relative error {} about {}",
                      output.worst, is_suspected ? "may have only" : "has", output.digits.value(),
                      is_suspected ? "may be" : "is", relative_text(*output.error));
    if (!output.worst.empty() && output.relative_to != RelativeTo::element)
      text += output.relative_to == RelativeTo::median
                  ? ", relative to the median size where that is larger"
                  : ", relative to the largest";
    if (output.bound > *output.error)
      text += fmt::format(". No number moves by more than {}", relative_text(output.bound));
    if (is_suspected)
      text += fmt::format(
          ". That is from runs with larger noise; random rounding moves no number by more than {}",
          relative_text(output.bound));
    if (output.median_digits && output.judged > 1)
      text += fmt::format(". The median has {:.1f} digits", *output.median_digits);
  }
  const bool has_only_constants = output.constants != 0 && output.constants == output.judged;
  if (tolerance && output.verdict != ToleranceVerdict::unknown && !has_only_constants)
    text +=
        fmt::format(". It {} {:g}", name_in(tolerance_verdict_names, output.verdict), *tolerance);
  return wrapped(text + ".");
}

/// The line, and below it the marks. Of a long line, it shows the part with the first mark.
std::string marked_text(const MarkedLine& line) {
  std::vector<std::string> characters;
  std::string marks;
  for (auto [part, mark] : line.parts) {
    std::ranges::replace(part, '\t', ' ');
    for (const char c : printable(part)) {
      const bool continues = (c & 0xc0) == 0x80;
      if (!continues) marks += " ^-?"[static_cast<int>(mark)];
      (continues ? characters.back() : characters.emplace_back()) += c;
    }
  }
  const std::size_t first = marks.find_first_not_of(' ');
  const std::size_t start =
      first != std::string::npos && first > shown_columns - 20 ? first - 40 : 0;
  const std::size_t end = std::min(marks.size(), start + shown_columns);
  const char* lead = start != 0 ? "..." : "";
  std::string text =
      fmt::format("{:5} | {}{}{}\n", line.number, lead,
                  fmt::join(characters.begin() + start, characters.begin() + end, ""),
                  end < marks.size() ? "..." : "");
  marks = std::string(start != 0 ? 3 : 0, ' ') + marks.substr(start, end - start);
  marks.erase(marks.find_last_not_of(' ') + 1);
  return marks.empty() ? text : fmt::format("{}      | {}\n", text, marks);
}

std::string as_sentence(std::string clause) {
  clause[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(clause[0])));
  return clause + ".";
}

std::string output_text(const OutputDigits& output, std::optional<double> tolerance) {
  std::string text = output_heading(output, tolerance);
  std::vector<double> errors;
  for (const MarkedLine& line : output.lines) errors.push_back(line.error);
  const std::vector<std::size_t> shown = telling_lines(errors, most_shown_lines);
  for (const std::size_t line : shown) text += marked_text(output.lines[line]);
  if (shown.size() < output.all_lines)
    text += fmt::format("  Only {} of {} are shown; --html has more.\n", shown.size(),
                        counted(output.all_lines, "line"));
  if (!output.change_of_form.empty()) text += wrapped(as_sentence(output.change_of_form), "  ");
  for (const std::string& doubt : output.doubts) {
    if (doubt != output.change_of_form) text += wrapped(as_sentence(doubt), "  ");
  }
  for (const std::string& note : output.notes) text += wrapped(note, "  ");
  if (!output.command.empty())
    text += fmt::format("  To test another device's output:\n    {}\n", printable(output.command));
  return text + "\n";
}

std::string legend_of(const DigitsFindings& findings) {
  std::set<DigitMark> marks;
  for (const OutputDigits& output : findings.outputs) {
    for (const MarkedLine& line : output.lines) {
      for (const auto& [part, mark] : line.parts) marks.insert(mark);
    }
  }
  std::vector<std::string_view> meanings;
  if (marks.contains(DigitMark::doubtful)) meanings.emplace_back("^ doubtful digit");
  if (marks.contains(DigitMark::set_aside)) meanings.emplace_back("- set aside");
  if (marks.contains(DigitMark::too_few_digits)) meanings.emplace_back("? too few digits");
  return meanings.empty() ? "" : fmt::format("Marks: {}\n\n", fmt::join(meanings, "; "));
}

std::string ranking_text(const DigitsFindings& findings) {
  std::vector<Row> rows{{"Share", "Line", "Code"}};
  for (const RankedLine& line : findings.lines) {
    if (rows.size() > most_shown_rankings || (rows.size() > 1 && line.share < 0.005)) break;
    const std::string code =
        line.argument.empty() ? line.text : "the host's rounding of the argument " + line.argument;
    rows.push_back({fmt::format("{:3.0f}%", 100 * line.share), printable(line.place()),
                    printable(code.size() > 70 ? code.substr(0, 67) + "..." : code)});
  }
  return rows.size() == 1 ? "" : fmt::format("{}\n", fmt::join(aligned(rows), ""));
}

std::string check_text(Faithfulness faithfulness) {
  if (faithfulness == Faithfulness::not_comparable)
    return "The results move with the order of atomics, which counts as error. So the rewritten "
           "kernels could not be checked bit for bit.";
  return fmt::format("With random rounding off, the rewritten kernels give {}.",
                     faithfulness == Faithfulness::plain_bits ? "the plain bits"
                     : faithfulness == Faithfulness::plain_output
                         ? "the plain output"
                         : "what the program's own give without contraction and fast math");
}

}  // namespace

std::vector<std::string> remarks_on_method(const DigitsFindings& findings) {
  std::vector<std::string> remarks;
  for (const auto& [kernel, why] : findings.unswapped)
    remarks.push_back(
        fmt::format("Kernel {} does not round at random: {}", kernel, why.substr(0, 600)));
  for (const auto* clauses : {&findings.doubts, &findings.unanswered}) {
    for (const std::string& clause : *clauses) {
      if (clause != why_digits_are_unknown(findings) || !why_digits_fail(findings).empty())
        remarks.push_back(as_sentence(clause));
    }
  }
  remarks.append_range(findings.notes);
  if (!findings.problem.empty() || findings.random_runs == 0) return remarks;
  remarks.push_back(fmt::format(
      "The program ran {} times, and {} of those runs rounded at random. That gives a confidence "
      "of {:.{}f}% that a number's error is within its largest move. {}",
      findings.runs, findings.random_runs, 100 * std::min(findings.confidence(), 0.9999),
      findings.random_runs < 10 ? 1 : 2, check_text(findings.faithfulness)));
  return remarks;
}

ExitStatus exit_status(const DigitsFindings& findings) {
  return !why_digits_fail(findings).empty()          ? ExitStatus::violation
         : !why_digits_are_unknown(findings).empty() ? ExitStatus::incomplete
                                                     : ExitStatus::good;
}

std::string closing_line(const DigitsFindings& findings) {
  if (const std::string why = why_digits_fail(findings); !why.empty()) return "FAIL: " + why;
  if (const std::string why = why_digits_are_unknown(findings); !why.empty())
    return "INCOMPLETE: " + why;
  double error = 0;
  std::size_t set_aside = 0;
  std::size_t constants = 0;
  for (const OutputDigits& output : findings.outputs) {
    error = std::max(error, output.error.value_or(0));
    set_aside += output.set_aside;
    constants += output.constants;
  }
  std::vector<std::string> exceptions;
  if (set_aside != 0) exceptions.push_back(with_commas(set_aside) + " set aside");
  if (constants != 0) exceptions.push_back(with_commas(constants) + " taken as constant");
  return fmt::format(
      "{}{}{}. That counts the kernels' roundings{}, but not the host's own roundings",
      findings.tolerance ? fmt::format("PASS: every number meets {:g}", *findings.tolerance)
      : error == 0       ? "MEASURED: no number moves"
                         : "MEASURED: the largest error is about " + relative_text(error),
      exceptions.empty() ? "" : fmt::format(", apart from {}", fmt::join(exceptions, " and ")),
      findings.references.empty() ? "" : ", and rounding explains each reference",
      findings.moves_arguments ? " and those of their float arguments" : "");
}

std::string summary(const DigitsFindings& findings) {
  std::string text;
  for (const OutputDigits& output : findings.outputs)
    text += output_text(output, findings.tolerance);
  text += legend_of(findings) + ranking_text(findings);
  if (!findings.conclusion.empty()) text += wrapped(findings.conclusion) + "\n";
  for (const ReferenceFinding& reference : findings.references)
    text += wrapped(fmt::format("Reference {} for {}: {}. {}", reference.file, reference.name,
                                name_of(reference.verdict), reference.evidence));
  for (const std::string& remark : remarks_on_method(findings)) text += wrapped(remark);
  return text + wrapped(closing_line(findings));
}

}  // namespace clprec
