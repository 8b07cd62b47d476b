// A number that only the shaken run changes may still be wrong. Of the checks that a count sums up,
// one may fail in every run, and another only when shaken. The count is then at a limit, and only
// less noise than any run has would move it back.
//
// Such a number depends on the size of the errors, so opposite errors move it to the same side.
// They move a result, or a decision about one, to opposite sides or in only one run.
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
  LimitTest(const OutputMoves& moves, Repeatability repeatability);

  /// Whether the next pair could tell more.
  bool is_open() const { return !open_.empty(); }
  /// Takes the moves in a pair of runs with the next of `shaking_widths`.
  void add(const Envelope& pair);
  /// One for each number, or none if no number is watched.
  std::vector<bool> may_be_at_limit() const;

 private:
  const OutputMoves* moves_;
  std::vector<std::size_t> open_;
  std::vector<bool> is_suspect_;
  /// For each column: how many of its numbers a pair has moved, and not to one side.
  std::vector<std::size_t> followers_;
};

}  // namespace clprec
