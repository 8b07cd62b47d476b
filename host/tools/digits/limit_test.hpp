// A number that only the shaken run moves far may still be wrong. Of the checks that a count sums
// up, one may fail in every run, and another only when shaken. The count is then at a limit, and
// only less noise than any run has would move it back.
//
// Errors of either sign move such a number to only one side, and a result to both.
#pragma once

#include "host/tools/digits/moves.hpp"

namespace clprec {

/// The widths of the noise in each shaken pair of runs. The first is twice the shaken run's, to
/// move all that it did. The others clear a result whose moves are no longer linear with so much.
inline constexpr std::array shaking_widths{0x1p-6F, 0x1p-10F, 0x1p-14F};

/// Finds the numbers of one output that may be at such a limit.
class LimitTest {
 public:
  /// `moves` must have its shaken run and its responses.
  LimitTest(const OutputMoves& moves, Repeatability repeatability, double tolerance);

  /// Whether the next pair could tell more.
  bool is_open() const { return !open_.empty(); }
  /// Takes the moves in a pair of runs with the next of `shaking_widths`.
  void add(const Envelope& pair);
  /// One for each number, or none if no number is watched.
  std::vector<bool> may_be_at_limit() const;

 private:
  /// What the runs so far say against a number.
  enum class Sign : std::uint8_t { none, one_run_moves_it, both_runs_move_it_alike };

  /// What one pair does to the numbers of a column.
  struct Column {
    /// How many it moves up, and how many down.
    std::size_t up = 0;
    std::size_t down = 0;
    /// The largest relative move of those that its runs do not move alike.
    double largest = 0;
  };

  bool is_far(std::size_t i, double distance) const;
  bool is_alike(const Envelope& pair, std::size_t i) const;
  std::vector<Column> columns_in(const Envelope& pair) const;
  /// Whether less noise could tell more of the number.
  bool take(const Envelope& pair, const Column& column, std::size_t i);

  const OutputMoves* moves_;
  Repeatability repeatability_;
  /// The watched numbers of which the next pair could tell more.
  std::vector<std::size_t> open_;
  /// One for each number, or none if no number is watched.
  std::vector<Sign> signs_;
};

}  // namespace clprec
