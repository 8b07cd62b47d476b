// How far the numbers of one output move from the first plain run's, and which of them count.
#pragma once

#include <set>

#include "host/tools/digits/config.hpp"
#include "host/tools/digits/readings.hpp"

namespace clprec {

/// Fewer numbers say little of each other's scale or kind.
inline constexpr std::size_t least_column = 8;

/// Why the plain runs of a program may differ.
enum class Repeatability : std::uint8_t {
  /// Their kernels give the same bits, so only the host can differ.
  same_results,
  order_of_atomics,
  /// The host sends other data each time.
  unseeded,
  unexplained
};

enum class NumberRole : std::uint8_t {
  judged,
  /// It changes for other reasons than rounding, or the user has it skipped.
  set_aside,
  /// It looks like a time, but changes as a result could.
  maybe_time,
  /// It changes between plain runs, and it is unknown whether rounding does that.
  unsteady
};

/// What a pair of runs with far larger noise, of opposite signs, does to a number's move. Of two
/// such pairs, the response that is later in this list counts.
enum class NoiseResponse : std::uint8_t {
  /// The pair moves it, but its two runs end hardly further apart than the random ones. So it is
  /// for a jump, a flag that any noise flips, or a chaotic system. If the pair does not reach it,
  /// the shaken run moves it hardly further than those.
  levels_off,
  /// As for a bias, or a rounding that the noise does not reach.
  does_not_grow,
  grows,
  /// As for a norm of errors, which any noise makes larger, or for a value at a clamp.
  to_one_side,
  /// A run has no finite value for it.
  unknown
};

inline bool may_be_to_one_side(NoiseResponse response) { return response > NoiseResponse::grows; }

inline bool is_out_of_proportion(NoiseResponse response) {
  return response == NoiseResponse::levels_off || response == NoiseResponse::to_one_side;
}

/// What the runs of a MissTest have shown of an output.
enum class MissEvidence : std::uint8_t {
  none,
  /// None of them moves a number beyond the tolerance, unlike the runs that exaggerate.
  only_exaggerated,
  /// Their mean is beyond the tolerance, but they scatter too much for that to be sure.
  needs_more_runs,
  confirmed
};

/// How far a run moves number `i` of the plain run. Infinite if only one of the two is NaN, and
/// zero if the run lacks the number.
double move_of(std::size_t i, const OutputReading& plain, const OutputReading& run,
               const PairedNumbers& paired);

/// The moves in one series of runs.
class Envelope {
 public:
  /// Only a detailed one knows `mean`, `smallest` and `times_moved`, for twice the memory.
  explicit Envelope(bool is_detailed = false) : is_detailed_(is_detailed) {}

  void add(const OutputReading& plain, const OutputReading& moved);
  /// The same moves, for the `count` numbers of another run. Those without a partner get `unknown`.
  Envelope for_partners(const PairedNumbers& paired, std::size_t count, double unknown) const;

  /// The largest distance of a number from its plain value. Infinite if only one is NaN.
  double largest(std::size_t i) const {
    return least_.empty() ? 0 : std::max(-least_[i], most_[i]);
  }
  /// The root mean square of those distances.
  double typical(std::size_t i) const {
    return norms_.empty() ? 0 : norms_[i] / std::sqrt(static_cast<double>(runs));
  }
  bool has_infinite(std::size_t i) const { return largest(i) == infinity; }
  /// Whether some run has no partner for the number.
  bool lacks(std::size_t i) const { return !is_lacking_.empty() && is_lacking_[i]; }
  /// Whether every run has a value for the number, at a finite distance.
  bool shows(std::size_t i) const { return runs != 0 && !lacks(i) && !has_infinite(i); }
  /// The mean of the signed moves.
  double mean(std::size_t i) const {
    return details_.empty() ? 0 : details_[i].sum / static_cast<double>(runs);
  }
  double smallest(std::size_t i) const { return details_.empty() ? 0 : details_[i].smallest; }
  std::size_t times_moved(std::size_t i) const {
    return details_.empty() ? 0 : details_[i].times_moved;
  }
  /// The smallest distance if all runs have the number on one side of its plain value, or else 0.
  double bias(std::size_t i) const {
    return least_.empty() ? 0 : std::max({least_[i], -most_[i], 0.0});
  }
  /// The moves furthest down and up.
  std::pair<double, double> extremes(std::size_t i) const {
    return least_.empty() ? std::pair(0.0, 0.0) : std::pair(least_[i], most_[i]);
  }
  /// How far those are apart.
  double spread(std::size_t i) const { return least_.empty() ? 0 : most_[i] - least_[i]; }
  /// How far the middle between a number's two extremes is from its plain value.
  double centre(std::size_t i) const {
    return least_.empty() ? 0 : std::abs(least_[i] + most_[i]) / 2;
  }

  std::size_t runs = 0;
  /// The most digits and decimals with which any run prints each number of a text.
  std::vector<PrintedDigits> printed;
  /// The plain run's lines that some run lacks.
  std::set<std::size_t> lost_lines;
  /// The most lines that a run has beyond those of the plain run, and a line that is new in one.
  std::ptrdiff_t extra_lines = 0;
  std::string new_line;
  bool changes_shape = false;

 private:
  struct Details {
    double sum = 0;
    double smallest = 0;
    std::size_t times_moved = 0;
  };

  bool is_detailed_;
  /// The signed extremes of each number's moves, and their Euclidean norm. All four stay empty
  /// while nothing has moved.
  std::vector<double> least_;
  std::vector<double> most_;
  std::vector<double> norms_;
  std::vector<Details> details_;
  /// Empty while no run lacks a number.
  std::vector<bool> is_lacking_;
};

/// An error that a number may have in every run, so that it shows in no move.
struct SharedError {
  double estimate = 0;
  double bound = 0;
  /// The most that the number may hold of a norm of the kernels' errors. Random runs do not enclose
  /// the exact value of such a norm, and need not even move it, since the largest of several errors
  /// may be one ulp in each.
  double norm_of_errors = 0;
  /// A pair of runs that would show it has no finite value for the number's column.
  bool is_unchecked = false;
  /// Any noise drives that column to the same values, as it drives a rate of mismatches to 1.
  bool has_limit = false;

  bool operator==(const SharedError&) const = default;
};

class OutputMoves {
 public:
  OutputMoves(OutputReading first_run, const DigitsConfig& config);

  /// A fresh start from a run with other code. What is known of times and constants carries over.
  OutputMoves from_other_run(OutputReading run) const;

  std::size_t size() const { return plain.values.size(); }
  /// A distance of a number as a relative error. A zero that moves has the error 1.
  double relative(std::size_t i, double distance) const;
  /// False for a zero whose moves are relative to nothing else.
  bool has_size(std::size_t i) const { return sizes_[i] > 0; }
  /// Whether the number has a size, and is finite in each run so far.
  bool has_finite_size(std::size_t i) const {
    return has_size(i) && std::isfinite(plain.values[i] + largest_move(i));
  }
  /// A column is the numbers at one place of the lines with the same words. A long array is one.
  /// A short one may hold unlike things, such as a norm and a count, so each is a column.
  std::size_t columns() const { return columns_; }
  std::size_t column_of(std::size_t i) const { return column_of_.empty() ? 0 : column_of_[i]; }
  /// What a number's last digit is worth. Zero if it is exact, as a count or a binary number is.
  double unit(std::size_t i) const;
  /// A move by one unit may be the print's own rounding, so a sure move is beyond this.
  double print_noise(std::size_t i) const { return 1.5 * unit(i); }

  /// A number's largest move in the plain and random runs, in which equal values round alike.
  double usual_move(std::size_t i) const {
    return std::max(random.largest(i), repeated.largest(i));
  }
  /// The same, with the run that looks for stalls.
  double largest_move(std::size_t i) const { return std::max(usual_move(i), afresh.largest(i)); }

  /// Whether a number's typical move in the random runs is beyond a tolerance. Each of two printed
  /// values may be half a unit off.
  bool is_moved_beyond(std::size_t i, double tolerance) const {
    return relative(i, random.typical(i) - unit(i)) > tolerance;
  }

  /// Whether all of these runs move a number to one side, and further than the usual noise does.
  bool is_moved_alike(const Envelope& runs, std::size_t i) const {
    return runs.bias(i) > largest_move(i);
  }

  bool is_moved_by_double(std::size_t i, double tolerance) const {
    return relative(i, widened.largest(i) - unit(i)) > tolerance;
  }

  /// Rounding to nearest can undo an earlier rounding, as in 0.2f * (5 * x), which random rounding
  /// does not. The sign of that is a plain value with far fewer bits than the random ones around
  /// it.
  bool may_be_exact(std::size_t i) const;
  /// Whether the plain value is zero, or a half or a float that the random runs move by only a few
  /// ulps. The exact result may be that very value, as for x * w / w, however far such a move is
  /// beyond the tolerance.
  bool may_be_hit_exactly(std::size_t i) const;
  /// Whether the number is whole in the plain run and at the extremes of these runs.
  bool is_whole_in(const Envelope& runs, std::size_t i) const;
  /// Whether the plain value is zero, or has far fewer bits than the random ones.
  bool is_short(std::size_t i) const;

  NoiseResponse response(std::size_t i) const {
    return responses.empty() ? NoiseResponse::does_not_grow : responses[i];
  }
  SharedError shared_error(std::size_t i) const {
    return shared.empty() ? SharedError{} : shared[i];
  }
  bool may_be_at_limit(std::size_t i) const { return !limit_suspects.empty() && limit_suspects[i]; }
  /// Whether no run with the usual noise or less moves the number.
  bool is_unmoved(std::size_t i) const {
    return largest_move(i) + exaggerated.largest(i) + widened.largest(i) == 0;
  }
  /// Whether the shaken run moves the number, or lacks it.
  bool is_changed_by_shaking(std::size_t i) const {
    return shaken.largest(i) != 0 || shaken.lacks(i);
  }
  NumberRole role(std::size_t i, Repeatability repeatability) const;
  /// The numbers that are not judged, in order. Short times are left out, since `role` knows them
  /// before any plain run has changed them.
  std::vector<std::size_t> seen_to_change_by_themselves(Repeatability repeatability) const;
  /// How these runs change the text or the array's shape, as a clause. Empty if they do not.
  std::string change_of_form(const Envelope& runs, Repeatability repeatability) const;

  /// Whether two runs have the same numbers, apart from times and those that plain runs change.
  bool are_alike(const OutputReading& a, const OutputReading& b) const;
  /// The sum of the squared relative distances between two runs, of the judged numbers that random
  /// rounding moves. Another may be a clock that has advanced since.
  double squares_between(const OutputReading& a, const OutputReading& b,
                         Repeatability repeatability) const;

  OutputReading plain;
  RelativeTo relative_to = RelativeTo::element;
  /// The further runs whose kernels round as in the first.
  Envelope repeated;
  Envelope random{true};
  /// A run in which equal values may round differently. It shows an iteration that stalls.
  Envelope afresh;
  /// A run in which every inexact result moves. It shows a loss that a later rounding absorbs.
  Envelope exaggerated;
  Envelope shaken;
  /// Whether that run had other code, which may magnify errors more than this code does.
  bool is_shaken_in_other_code = false;
  /// A run with all kernels in double inside, and so with less noise than the plain one.
  Envelope widened;
  Envelope on_devices;
  /// One for each number, or none.
  std::vector<SharedError> shared;
  /// Likewise.
  std::vector<NoiseResponse> responses;
  /// Likewise, from a LimitTest.
  std::vector<bool> limit_suspects;
  /// How the program fails with far larger noise, such as "exits with status 1". Empty if it does
  /// not.
  std::string failure_with_noise;
  MissEvidence miss_evidence = MissEvidence::none;

 private:
  void scale_together(const std::vector<std::size_t>& series, const Packing& packing,
                      Measure measure);
  void scale_columns(Measure measure);
  PrintedDigits finest_print(std::size_t i) const;
  bool is_skipped(const std::string& line) const;
  bool is_unstable(std::size_t line, Repeatability repeatability) const;
  bool looks_like_time(std::size_t i) const;
  bool may_be_steady_time(std::size_t i) const;

  const DigitsConfig* config_;
  /// What each number's distances are divided by.
  std::vector<double> sizes_;
  std::size_t columns_ = 1;
  /// Empty for a long array.
  std::vector<std::size_t> column_of_;
  /// For a text: how finely each number's column is printed, and which lines are skipped.
  std::vector<PrintedDigits> printed_;
  std::vector<bool> is_skipped_;
};

}  // namespace clprec
