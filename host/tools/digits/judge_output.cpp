#include "host/tools/digits/judge_output.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/measure/value_text.hpp"
#include "host/precision/findings_text.hpp"
#include "host/support/arrays/cells.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/digits/marked_lines.hpp"

namespace clprec {
namespace {

class OutputJudge {
 public:
  OutputJudge(const OutputMoves& moves, Repeatability repeatability,
              std::optional<double> tolerance)
      : moves_(moves),
        plain_(moves.plain),
        repeatability_(repeatability),
        tolerance_(tolerance),
        signs_(signs_of(moves, repeatability, tolerance)) {}

  OutputDigits run() {
    found_ = {.name = plain_.name,
              .is_text = !plain_.array,
              .judged = signs_.judged,
              .set_aside = signs_.set_aside.count + signs_.maybe_times.count,
              .constants = signs_.constants.count,
              .bound = signs_.largest_move,
              .relative_to = moves_.relative_to,
              .lines = marked_lines(moves_, signs_),
              .all_lines = plain_.lines.size()};
    if (found_.judged != 0) add_digits();
    add_changes_of_form();
    add_unjudged_numbers();
    if (!signs_.misses) add_possible_misses();
    add_stall_or_near_miss();
    found_.verdict = signs_.misses           ? ToleranceVerdict::misses
                     : found_.doubts.empty() ? ToleranceVerdict::meets
                                             : ToleranceVerdict::unknown;
    add_notes();
    return std::move(found_);
  }

 private:
  void add_digits() {
    const auto worst = std::ranges::max_element(signs_.errors);
    found_.error = *worst;
    if (signs_.shared.error != 0) found_.shared_error = signs_.shared.error;
    if (*worst != 0) found_.worst = number_and_place(moves_, worst - signs_.errors.begin());
    const Element* element = plain_.array ? plain_.array->element : nullptr;
    const Format& format =
        element != nullptr && element->format != nullptr ? *element->format : binary64;
    found_.digits = digits_for(*worst, format);
    if (element == nullptr) {
      int printed = plain_.array ? plain_.array->printed.digits : 0;
      for (const PrintedNumber& number : plain_.numbers)
        printed = std::max(printed, number.printed.digits);
      found_.digits = std::min<double>(*found_.digits, printed);
    }
    if (!plain_.array) return;
    std::vector<double> sorted = signs_.errors;
    const auto middle = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, middle);
    found_.median_digits = digits_for(*middle, format);
  }

  /// Such as "3 numbers, first 0.25 in line 3".
  std::string named(const SomeNumbers& some) const {
    return some.count == 1 ? number_and_place(moves_, some.first)
                           : fmt::format("{}, first {}", counted(some.count, "number"),
                                         number_and_place(moves_, some.first));
  }

  std::string why_no_sure_miss() const {
    if (moves_.miss_evidence == MissEvidence::only_exaggerated)
      return "the error may be far smaller, since it comes from tiny losses, from results out of "
             "range or from the rounding of a constant, which some runs exaggerate: " +
             named(signs_.moved_beyond);
    return fmt::format(
        "random rounding moves {} beyond the tolerance, but adds errors of its own, so the plain "
        "run may be within it{}",
        named(signs_.moved_beyond) + (signs_.moved_beyond.count == 1 ? "" : ","),
        moves_.miss_evidence == MissEvidence::needs_more_runs ? "; more --runs may tell" : "");
  }

  std::string why_unchecked() const {
    const std::string what = fmt::format(
        "{} may have an error that every rounding shares. The runs with far larger noise, which "
        "look for that, give no finite value for {}",
        named(signs_.unchecked) + (signs_.unchecked.count == 1 ? "" : ","),
        signs_.unchecked.count == 1 ? "it" : "them");
    return moves_.failure_with_noise.empty() ? what
                                             : fmt::format(
                                                   "{}, and the program {}. If it checks its "
                                                   "results, let it write and flush them "
                                                   "before that check",
                                                   what, moves_.failure_with_noise);
  }

  void add_changes_of_form() {
    found_.change_of_form = moves_.change_of_form(moves_.random, repeatability_);
    if (found_.change_of_form.empty() && repeatability_ != Repeatability::same_results)
      found_.change_of_form = moves_.change_of_form(moves_.repeated, repeatability_);
    for (const Envelope* probe : {&moves_.afresh, &moves_.exaggerated}) {
      if (found_.change_of_form.empty())
        found_.change_of_form = moves_.change_of_form(*probe, repeatability_);
    }
    if (!found_.change_of_form.empty()) found_.doubts.push_back(found_.change_of_form);
    if (found_.change_of_form.empty() && signs_.counts.count != 0)
      found_.change_of_form = fmt::format("the text changes in a count: {}", named(signs_.counts));
    if (const std::string change = moves_.change_of_form(moves_.widened, repeatability_);
        !change.empty())
      found_.doubts.push_back("with the kernels in double inside, " + change);
  }

  void add_unjudged_numbers() {
    std::vector<std::string>& doubts = found_.doubts;
    if (signs_.too_short.count != 0)
      doubts.push_back("too few digits are printed to tell for " + named(signs_.too_short));
    if (signs_.nonfinite.count != 0)
      doubts.push_back("a NaN or an infinity has no right digits: " + named(signs_.nonfinite));
    if (signs_.maybe_times.count != 0)
      doubts.push_back(fmt::format("{} may be a time or a result; --skip-line leaves out a time",
                                   named(signs_.maybe_times)));
    if (found_.judged == 0 && plain_.name != standard_output_name)
      doubts.emplace_back(moves_.size() == 0 ? "it has no number"
                                             : "all its numbers are set aside");
  }

  void add_possible_misses() {
    std::vector<std::string>& doubts = found_.doubts;
    // Of many exact numbers, a few have all their random values on one side by chance.
    found_.awaits_confirming = signs_.moved_beyond.count > signs_.maybe_exact.count;
    if (signs_.moved_beyond.count != 0) doubts.push_back(why_no_sure_miss());
    if (signs_.maybe_exact.count != 0)
      doubts.push_back(
          "the roundings may cancel exactly, since the value has far fewer bits than those of the "
          "random runs on both sides of it: " +
          named(signs_.maybe_exact));
    if (signs_.shared.error > tolerance_.value_or(0)) {
      doubts.push_back(fmt::format(
          "{} may err by up to {}, which random rounding does not show. Larger roundings of either "
          "sign move it alike, and that move levels off. So every rounding may give it the same "
          "error, as in a rate of mismatches or in conjugate gradients that stop before they "
          "converge. A chaotic system can look the same, with a far smaller error",
          number_and_place(moves_, signs_.shared.index), relative_text(signs_.shared.error)));
    }
    if (signs_.hidden.error > std::max(tolerance_.value_or(0), found_.bound)) {
      doubts.push_back(fmt::format(
          "{} moves far more if every inexact result moves by an ulp. So a later rounding may hide "
          "a small loss, worth up to {}",
          number_and_place(moves_, signs_.hidden.index), relative_text(signs_.hidden.error)));
    }
    if (signs_.moved_by_double.count != 0)
      doubts.push_back(
          "a run with the kernels in double inside shows an error beyond the tolerance that random "
          "rounding does not: " +
          named(signs_.moved_by_double));
    if (signs_.norms_of_errors.count != 0)
      doubts.push_back(
          "a number that larger noise of either sign moves far to one side may hold a norm of "
          "errors, which random rounding does not show: " +
          named(signs_.norms_of_errors));
    if (signs_.counts_of_roundings.count != 0)
      doubts.push_back(
          "a number that rounding moves, and not in proportion to the noise, may be all error, "
          "like a count of mismatches: " +
          named(signs_.counts_of_roundings));
    if (signs_.maybe_at_limit.count != 0)
      doubts.push_back(
          "a number that only errors of about 1% move far, and to one side, may count checks or "
          "steps of which some fail in every run: " +
          named(signs_.maybe_at_limit));
    if (signs_.unchecked.count != 0) doubts.push_back(why_unchecked());
  }

  void add_stall_or_near_miss() {
    if (signs_.stalled.error != 0) {
      found_.doubts.push_back(fmt::format(
          "{} moves so far only if equal values round differently. Either an iteration stalls on "
          "its roundings, and the move is its error, or the program relies on equal results",
          number_and_place(moves_, signs_.stalled.index)));
    } else if (signs_.is_near && !signs_.misses &&
               signs_.moved_beyond.count + signs_.maybe_exact.count == 0) {
      found_.doubts.emplace_back("its error is too near the tolerance to tell");
    }
  }

  void add_notes() {
    if (signs_.set_aside.count != 0)
      found_.notes.push_back(
          fmt::format("Set aside, as skipped or as changing for other reasons than rounding: {}.",
                      named(signs_.set_aside)));
    if (signs_.constants.count != 0)
      found_.notes.push_back(fmt::format(
          "Taken as constant, since random rounding in the kernels that were seen does not "
          "move it, though a wrong count or flag can stay too: {}.",
          named(signs_.constants)));
    if (found_.is_text && found_.error == 0.0 && !tolerance_ && signs_.nonfinite.count == 0)
      found_.notes.emplace_back("Too few digits are printed to show any error.");
  }

  const OutputMoves& moves_;
  const OutputReading& plain_;
  Repeatability repeatability_;
  std::optional<double> tolerance_;
  NumberSigns signs_;
  OutputDigits found_;
};

}  // namespace

bool depends_on_rounding(const OutputMoves& moves, Repeatability repeatability) {
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if ((moves.random.largest(i) != 0 || moves.afresh.largest(i) != 0 ||
         moves.exaggerated.largest(i) != 0 || moves.shaken.largest(i) != 0) &&
        moves.role(i, repeatability) == NumberRole::judged)
      return true;
  }
  return false;
}

std::string first_with_role(const OutputMoves& moves, Repeatability repeatability,
                            NumberRole role) {
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (moves.role(i, repeatability) == role)
      return fmt::format("{} of {}", number_and_place(moves, i), moves.plain.name);
  }
  return "";
}

std::string number_and_place(const OutputMoves& moves, std::size_t index) {
  const OutputReading& plain = moves.plain;
  if (!plain.array) {
    const PrintedNumber& number = plain.numbers[index];
    return fmt::format(
        "{} in line {}",
        plain.lines[number.line].text.substr(number.begin, number.end - number.begin),
        number.line + 1);
  }
  const Element* element = plain.array->element;
  return fmt::format(
      "{} in element {}",
      value_text(element != nullptr ? element->format : &binary64, plain.values[index]),
      element_text(index, plain.array->shape));
}

OutputDigits judge_output(const OutputMoves& moves, Repeatability repeatability,
                          std::optional<double> tolerance) {
  return OutputJudge(moves, repeatability, tolerance).run();
}

}  // namespace clprec
