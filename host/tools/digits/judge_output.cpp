#include "host/tools/digits/judge_output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "host/measure/value_text.hpp"
#include "host/precision/findings_text.hpp"
#include "host/support/arrays/cells.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

/// A run that draws afresh is one more sample, unless it moves a number this many times as far as
/// all others.
constexpr double sure_stall = 4;
/// A rounding absorbs the move of an earlier one only if its steps are at least twice as long. The
/// earlier loss is at most half of its own step, and so at most this part of the later step.
constexpr double most_hidden_part = 0.25;
constexpr std::size_t most_kept_lines = 2000;

/// Where the digits start that a move makes doubtful: those worth at most twice as much.
std::size_t first_doubtful_digit(std::string_view number, double unit, double move) {
  if (unit == 0 || move == infinity) return 0;
  std::size_t start = std::min(number.find_first_of("eEdD"), number.size());
  for (std::size_t at = start; at > 0 && unit <= 2 * move; --at) {
    if (!is_digit(number[at - 1])) continue;
    start = at - 1;
    unit *= 10;
  }
  return start;
}

/// A long binary array holds only results.
bool may_hold_constants(const OutputMoves& moves) {
  const std::optional<ArrayInfo>& array = moves.plain.array;
  return !array || array->element == nullptr || moves.size() < least_column;
}

class OutputJudge {
 public:
  OutputJudge(const OutputMoves& moves, Repeatability repeatability,
              std::optional<double> tolerance)
      : moves_(moves),
        plain_(moves.plain),
        repeatability_(repeatability),
        tolerance_(tolerance),
        marks_(plain_.numbers.size()),
        errors_(moves.size()),
        columns_(moves.columns()) {
    for (std::size_t i = 0; i < moves.size(); ++i) {
      Column& column = columns_[moves.column_of(i)];
      ++column.size;
      column.grows = column.grows || moves.response(i) == NoiseResponse::grows;
    }
  }

  OutputDigits run() {
    found_ = {.name = plain_.name, .is_text = !plain_.array, .relative_to = moves_.relative_to};
    for (std::size_t i = 0; i < moves_.size(); ++i) take_number(i);
    misses_ = misses_ || moves_.miss_evidence == MissEvidence::confirmed;
    add_digits();
    add_doubts();
    found_.verdict = misses_                 ? ToleranceVerdict::misses
                     : found_.doubts.empty() ? ToleranceVerdict::meets
                                             : ToleranceVerdict::unknown;
    add_notes();
    add_lines();
    return std::move(found_);
  }

 private:
  /// Some of the numbers, of which a message names the first.
  struct Some {
    std::size_t count = 0;
    std::size_t first = 0;

    void add(std::size_t i) { first = count++ == 0 ? i : first; }
  };

  /// The worst of some numbers. If there are none, the error is 0.
  struct Worst {
    std::size_t index = 0;
    double error = 0;
  };

  struct Column {
    std::size_t size = 0;
    /// Whether far larger noise moves some number of it in proportion.
    bool grows = false;
  };

  void mark(std::size_t i, DigitMark kind) {
    if (!marks_.empty()) marks_[i] = kind;
  }

  void take_number(std::size_t i) {
    if (const NumberRole role = moves_.role(i, repeatability_); role != NumberRole::judged) {
      (role == NumberRole::set_aside ? set_aside_ : maybe_times_).add(i);
      return mark(i, DigitMark::set_aside);
    }
    ++found_.judged;
    const double move = moves_.largest_move(i);
    const double unit = moves_.unit(i);
    const double typical = std::max(moves_.random.typical(i), moves_.repeated.typical(i));
    const bool may_stall = move > sure_stall * moves_.usual_move(i) + unit;
    errors_[i] = moves_.relative(i, may_stall ? move : typical);
    usual_bound_ = std::max(usual_bound_, moves_.relative(i, moves_.usual_move(i)));
    found_.bound = std::max(found_.bound, moves_.relative(i, move));
    if (!std::isfinite(plain_.values[i])) nonfinite_.add(i);
    if (move != 0) mark(i, DigitMark::doubtful);
    if (move != 0 && !plain_.array && is_count(plain_.numbers[i].printed) && unit == 0 &&
        std::isfinite(move))
      counts_.add(i);
    if (may_stall && errors_[i] > stalled_.error) stalled_ = {i, errors_[i]};
    take_shared_error(i);
    take_hidden_loss(i);
    take_unseen_error(i);
    if (is_unchecked(i)) unchecked_.add(i);
    if (!tolerance_) return;
    // Two plain runs may be so far apart that one of them misses.
    if (moves_.relative(i, moves_.repeated.largest(i) - unit) > 2 * *tolerance_ ||
        (!std::isfinite(plain_.values[i]) && moves_.random.smallest(i) == infinity)) {
      misses_ = true;
    } else if (moves_.is_moved_beyond(i, *tolerance_)) {
      (moves_.may_be_exact(i) ? maybe_exact_ : moved_beyond_).add(i);
    } else if (moves_.relative(i, unit) <= *tolerance_) {
      is_near_ = is_near_ || moves_.relative(i, move + unit) > *tolerance_;
      if (move == 0 && may_hold_constants(moves_) && moves_.shaken.runs != 0 &&
          !moves_.is_changed_by_shaking(i))
        constants_.add(i);
    } else if (move != 0 || moves_.shaken.runs == 0 || moves_.is_changed_by_shaking(i)) {
      too_short_.add(i);
      if (move == 0) mark(i, DigitMark::too_few_digits);
    } else {
      constants_.add(i);
    }
  }

  /// A small loss moves its result in few runs, and a later rounding may absorb each such move. A
  /// jump can make that loss worth the whole move, which a verdict must allow for.
  void take_hidden_loss(std::size_t i) {
    const bool may_jump = tolerance_ && moves_.response(i) != NoiseResponse::grows;
    const double part = may_jump ? 1 : most_hidden_part;
    const double most = part * moves_.exaggerated.largest(i);
    if (most > moves_.largest_move(i) + moves_.unit(i) && moves_.relative(i, most) > hidden_.error)
      hidden_ = {i, moves_.relative(i, most)};
  }

  /// Looks for signs of an error beyond the tolerance in a number whose moves are within it.
  void take_unseen_error(std::size_t i) {
    const double allowed = tolerance_.value_or(0);
    if (moves_.relative(i, moves_.largest_move(i)) > allowed) return;
    const double size = moves_.relative(i, std::abs(plain_.values[i]));
    if (moves_.relative(i, moves_.shared_error(i).norm_of_errors) > allowed) {
      norms_of_errors_.add(i);
    } else if (size != 0 && size >= std::min(allowed, 1.0) && may_count_roundings(i)) {
      counts_of_roundings_.add(i);
    }
    if (moves_.relative(i, moves_.widened.largest(i) - moves_.unit(i)) > allowed) {
      moved_by_double_.add(i);
      mark(i, DigitMark::doubtful);
    }
  }

  /// A count or a rate of the results that differ from a reference can be near its maximum in every
  /// run, and zero without rounding. In a long column, a move by one is a result that crosses an
  /// edge.
  bool may_count_roundings(std::size_t i) const {
    const Column& column = columns_[moves_.column_of(i)];
    const auto is_whole = [](double x) { return x == std::floor(x); };
    const auto [down, up] = moves_.random.extremes(i);
    const bool moves_by_steps = moves_.random.largest(i) > (column.size < least_column ? 0 : 1) &&
                                is_whole(plain_.values[i]) && is_whole(down) && is_whole(up);
    return !moves_.responses.empty() && !column.grows &&
           (moves_by_steps || moves_.shared_error(i).has_limit);
  }

  /// Whether the runs with far larger noise lack a number of which they could tell something.
  bool is_unchecked(std::size_t i) const {
    return moves_.has_finite_size(i) &&
           (moves_.response(i) == NoiseResponse::unknown || moves_.shared_error(i).is_unchecked);
  }

  void take_shared_error(std::size_t i) {
    const SharedError shared = moves_.shared_error(i);
    if (shared.bound <= moves_.largest_move(i) + moves_.unit(i)) return;
    errors_[i] = std::max(errors_[i], std::min(moves_.relative(i, shared.estimate), 1.0));
    mark(i, DigitMark::doubtful);
    const double most = moves_.relative(i, shared.bound + moves_.unit(i));
    if (most > shared_.error) shared_ = {i, most};
  }

  void add_digits() {
    found_.set_aside = set_aside_.count + maybe_times_.count;
    found_.constants = constants_.count;
    if (found_.judged == 0) return;
    const auto worst = std::ranges::max_element(errors_);
    found_.error = *worst;
    if (shared_.error != 0) found_.shared_error = shared_.error;
    if (*worst != 0) found_.worst = number_and_place(moves_, worst - errors_.begin());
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
    std::vector<double> sorted = errors_;
    const auto middle = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, middle);
    found_.median_digits = digits_for(*middle, format);
  }

  /// Such as "3 numbers, first 0.25 in line 3".
  std::string named(const Some& some) const {
    return some.count == 1 ? number_and_place(moves_, some.first)
                           : fmt::format("{}, first {}", counted(some.count, "number"),
                                         number_and_place(moves_, some.first));
  }

  std::string why_no_sure_miss() const {
    if (moves_.miss_evidence == MissEvidence::only_exaggerated)
      return "the error may be far smaller, since it comes from tiny losses, from results out of "
             "range or from the rounding of a constant, which some runs exaggerate: " +
             named(moved_beyond_);
    return fmt::format(
        "random rounding moves {} beyond the tolerance, but adds errors of its own, so the plain "
        "run may be within it{}",
        named(moved_beyond_) + (moved_beyond_.count == 1 ? "" : ","),
        moves_.miss_evidence == MissEvidence::needs_more_runs ? "; more --runs may tell" : "");
  }

  std::string why_unchecked() const {
    const std::string what = fmt::format(
        "{} may have an error that every rounding shares. The runs with far larger noise, which "
        "look for that, give no finite value for {}",
        named(unchecked_) + (unchecked_.count == 1 ? "" : ","),
        unchecked_.count == 1 ? "it" : "them");
    return moves_.failure_with_noise.empty() ? what
                                             : fmt::format(
                                                   "{}, and the program {}. If it checks its "
                                                   "results, let it write and flush them "
                                                   "before that check",
                                                   what, moves_.failure_with_noise);
  }

  void add_doubts() {
    found_.change_of_form = moves_.change_of_form(moves_.random, repeatability_);
    if (found_.change_of_form.empty() && repeatability_ != Repeatability::same_results)
      found_.change_of_form = moves_.change_of_form(moves_.repeated, repeatability_);
    for (const Envelope* probe : {&moves_.afresh, &moves_.exaggerated}) {
      if (found_.change_of_form.empty())
        found_.change_of_form = moves_.change_of_form(*probe, repeatability_);
    }
    std::vector<std::string>& doubts = found_.doubts;
    if (!found_.change_of_form.empty()) doubts.push_back(found_.change_of_form);
    if (found_.change_of_form.empty() && counts_.count != 0)
      found_.change_of_form = fmt::format("the text changes in a count: {}", named(counts_));
    if (too_short_.count != 0)
      doubts.push_back("too few digits are printed to tell for " + named(too_short_));
    if (nonfinite_.count != 0)
      doubts.push_back("a NaN or an infinity has no right digits: " + named(nonfinite_));
    if (maybe_times_.count != 0)
      doubts.push_back(fmt::format("{} may be a time or a result; --skip-line leaves out a time",
                                   named(maybe_times_)));
    if (found_.judged == 0 && plain_.name != standard_output_name)
      doubts.emplace_back(moves_.size() == 0 ? "it has no number"
                                             : "all its numbers are set aside");
    // Of many exact numbers, a few have all their random values on one side by chance.
    found_.awaits_confirming = moved_beyond_.count > maybe_exact_.count && !misses_;
    if (moved_beyond_.count != 0 && !misses_) doubts.push_back(why_no_sure_miss());
    if (maybe_exact_.count != 0 && !misses_)
      doubts.push_back(
          "the roundings may cancel exactly, since the value has far fewer bits than those of the "
          "random runs on both sides of it: " +
          named(maybe_exact_));
    if (shared_.error > tolerance_.value_or(0) && !misses_) {
      doubts.push_back(fmt::format(
          "{} may err by up to {}, which random rounding does not show. Larger roundings of either "
          "sign move it alike, and that move levels off. So every rounding may give it the same "
          "error, as in conjugate gradients that stop before they converge. A chaotic system can "
          "look the same, with a far smaller error",
          number_and_place(moves_, shared_.index), relative_text(shared_.error)));
    }
    if (hidden_.error > std::max(tolerance_.value_or(0), found_.bound) && !misses_) {
      doubts.push_back(fmt::format(
          "{} moves far more if every inexact result moves by an ulp. So a later rounding may hide "
          "a small loss, worth up to {}",
          number_and_place(moves_, hidden_.index), relative_text(hidden_.error)));
    }
    if (moved_by_double_.count != 0 && !misses_)
      doubts.push_back(
          "a run with the kernels in double inside shows an error beyond the tolerance that random "
          "rounding does not: " +
          named(moved_by_double_));
    if (const std::string change = moves_.change_of_form(moves_.widened, repeatability_);
        !change.empty())
      doubts.push_back("with the kernels in double inside, " + change);
    if (norms_of_errors_.count != 0 && !misses_)
      doubts.push_back(
          "a number that larger noise of either sign moves far to one side may hold a norm of "
          "errors, which random rounding does not show: " +
          named(norms_of_errors_));
    if (counts_of_roundings_.count != 0 && !misses_)
      doubts.push_back(
          "a number that rounding moves, and not in proportion to the noise, may be all error, "
          "like a count of mismatches: " +
          named(counts_of_roundings_));
    const double harmless = std::max(tolerance_.value_or(0), sure_stall * usual_bound_);
    if (stalled_.error > harmless) {
      doubts.push_back(fmt::format(
          "{} moves so far only if equal values round differently. Either an iteration stalls on "
          "its roundings, and the move is its error, or the program relies on equal results",
          number_and_place(moves_, stalled_.index)));
    } else if (is_near_ && !misses_ && moved_beyond_.count + maybe_exact_.count == 0) {
      doubts.emplace_back("its error is too near the tolerance to tell");
    }
    if (unchecked_.count != 0 && !misses_) doubts.push_back(why_unchecked());
  }

  void add_notes() {
    if (set_aside_.count != 0)
      found_.notes.push_back(
          fmt::format("Set aside, as skipped or as changing for other reasons than rounding: {}.",
                      named(set_aside_)));
    if (constants_.count != 0)
      found_.notes.push_back(fmt::format(
          "Taken as constant, since errors of 1% in the kernels that were seen leave it alone: {}.",
          named(constants_)));
    if (found_.is_text && found_.error == 0.0 && !tolerance_ && nonfinite_.count == 0)
      found_.notes.emplace_back("Too few digits are printed to show any error.");
  }

  MarkedLine marked(std::size_t index) const {
    const PrintedLine& line = plain_.lines[index];
    MarkedLine marked{index + 1};
    std::size_t done = 0;
    const auto take_up_to = [&](std::size_t end, DigitMark kind) {
      if (end > done) marked.parts.emplace_back(line.text.substr(done, end - done), kind);
      done = end;
    };
    for (std::size_t i = line.first; i < line.end; ++i) {
      if (marks_[i] == DigitMark::none) continue;
      const auto& [place, begin, end, printed] = plain_.numbers[i];
      const std::string_view number = std::string_view(line.text).substr(begin, end - begin);
      const bool is_doubtful = marks_[i] == DigitMark::doubtful;
      const double unseen = std::max(moves_.shared_error(i).estimate, moves_.widened.largest(i));
      const std::size_t sure =
          is_doubtful ? first_doubtful_digit(number, printed_unit(plain_.values[i], printed),
                                             std::max(moves_.largest_move(i), unseen))
                      : 0;
      take_up_to(begin + sure, DigitMark::none);
      take_up_to(sure == 0 ? end : begin + std::min(number.find_first_of("eEdD"), number.size()),
                 marks_[i]);
      marked.error = std::max(marked.error, errors_[i]);
    }
    take_up_to(line.text.size(), DigitMark::none);
    return marked;
  }

  void add_lines() {
    found_.all_lines = plain_.lines.size();
    std::vector<double> errors(plain_.lines.size());
    for (std::size_t i = 0; i < plain_.numbers.size(); ++i)
      errors[plain_.numbers[i].line] = std::max(errors[plain_.numbers[i].line], errors_[i]);
    for (const std::size_t line : telling_lines(errors, most_kept_lines))
      found_.lines.push_back(marked(line));
  }

  const OutputMoves& moves_;
  const OutputReading& plain_;
  Repeatability repeatability_;
  std::optional<double> tolerance_;
  /// For each number. An array has no marks, and a number that is not judged has the error 0.
  std::vector<DigitMark> marks_;
  std::vector<double> errors_;
  std::vector<Column> columns_;
  OutputDigits found_;
  bool misses_ = false;
  bool is_near_ = false;
  /// The largest relative move where equal values round alike, and the worst of the numbers that
  /// move much further where they do not.
  double usual_bound_ = 0;
  Worst stalled_;
  Worst shared_;
  Worst hidden_;
  Some set_aside_;
  Some maybe_times_;
  Some nonfinite_;
  Some moved_beyond_;
  Some maybe_exact_;
  Some moved_by_double_;
  Some norms_of_errors_;
  Some counts_of_roundings_;
  Some unchecked_;
  Some too_short_;
  Some constants_;
  Some counts_;
};

}  // namespace

std::vector<std::size_t> telling_lines(const std::vector<double>& errors, std::size_t most) {
  std::vector<std::size_t> lines(errors.size());
  std::iota(lines.rbegin(), lines.rend(), 0);
  if (lines.size() > most) {
    std::stable_sort(lines.begin() + most / 2, lines.end(),
                     [&errors](std::size_t a, std::size_t b) { return errors[a] > errors[b]; });
    lines.resize(most);
  }
  std::ranges::sort(lines);
  return lines;
}

bool needs_shaking(const OutputMoves& moves, Repeatability repeatability) {
  if (!may_hold_constants(moves)) return false;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (moves.largest_move(i) == 0 && moves.role(i, repeatability) == NumberRole::judged)
      return true;
  }
  return false;
}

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
