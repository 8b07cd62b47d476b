// A number that only the shaken run moves far may still be wrong. Of the checks that a count sums
// up, one may fail in every run, and another only when shaken. The count is then at a limit, and
// only less noise than any run has would move it back.
//
// Errors of either sign move such a number to only one side, and a result to both.
#pragma once

#include "host/tools/digits/column_peers.hpp"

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
  /// Takes the moves in a pair of runs with opposite errors. Those with `shaking_widths` come
  /// first, in that order.
  void add(const Envelope& pair);
  /// Leaves open only the numbers that the shaken run moves far, and no pair so far. They may come
  /// from whole or very short results, which the noise of those pairs does not reach.
  void reopen_for_unreached();
  /// One for each number, or none if no number is watched.
  std::vector<bool> may_be_at_limit() const;

 private:
  /// What the runs so far say against a number.
  enum class Sign : std::uint8_t {
    none,
    no_pair_moves_it,
    one_run_moves_it,
    both_runs_move_it_alike
  };

  bool is_far(std::size_t i, double distance) const;
  /// Whether less noise could tell more of the number.
  bool take(const Envelope& pair, const ColumnPeers& peers, std::size_t i);

  const OutputMoves* moves_;
  Repeatability repeatability_;
  /// The watched numbers of which the next pair could tell more.
  std::vector<std::size_t> open_;
  /// One for each number, or none if no number is watched.
  std::vector<Sign> signs_;
};

}  // namespace clprec
