// What the runs show of each number of one output, sorted by what that means for a verdict.
#pragma once

#include "host/tools/digits/findings.hpp"
#include "host/tools/digits/moves.hpp"

namespace clprec {

/// Some of the numbers, of which a message names the first.
struct SomeNumbers {
  std::size_t count = 0;
  std::size_t first = 0;

  void add(std::size_t i) { first = count++ == 0 ? i : first; }
};

/// The worst of some numbers, by a relative error. If there are none, the error is 0.
struct WorstNumber {
  std::size_t index = 0;
  double error = 0;

  void add(std::size_t i, double its_error) {
    if (its_error > error) *this = {i, its_error};
  }
};

struct NumberSigns {
  /// For each number. An array has no marks, and a number that is not judged has the error 0.
  std::vector<DigitMark> marks;
  std::vector<double> errors;
  std::size_t judged = 0;
  double largest_move = 0;
  /// Some number misses the tolerance, or may just pass it.
  bool misses = false;
  bool is_near = false;
  /// Each of these errors is far beyond what the random runs show. `stalled` is 0 if it is
  /// harmless.
  WorstNumber stalled{};
  WorstNumber shared{};
  WorstNumber hidden{};
  SomeNumbers set_aside{};
  SomeNumbers maybe_times{};
  SomeNumbers nonfinite{};
  /// Random rounding moves these two beyond the tolerance.
  SomeNumbers moved_beyond{};
  SomeNumbers maybe_exact{};
  /// It moves these four less, though they may miss it.
  SomeNumbers moved_by_double{};
  SomeNumbers norms_of_errors{};
  SomeNumbers counts_of_roundings{};
  SomeNumbers maybe_at_limit{};
  /// The runs with far larger noise lack these.
  SomeNumbers unchecked{};
  SomeNumbers too_short{};
  SomeNumbers constants{};
  /// Printed counts that move.
  SomeNumbers counts{};
};

NumberSigns signs_of(const OutputMoves& moves, Repeatability repeatability,
                     std::optional<double> tolerance);

}  // namespace clprec
