// Among many results, some are near an edge or a clamp, and large errors move those to only one
// side. So that says nothing against a number if many of its kind move as it does.
#pragma once

#include "host/tools/digits/moves.hpp"

namespace clprec {

/// What a pair of runs with opposite errors does to the judged numbers of each column.
class ColumnPeers {
 public:
  ColumnPeers(const OutputMoves& moves, const Envelope& pair, Repeatability repeatability);

  /// Whether the pair moves `least_column` numbers of this one's kind up, and as many down. Those
  /// must go at least half as far as the pair or the shaken run moves this one to their side. A
  /// number that both runs move to the same side is no such peer. A shaken run of other code counts
  /// only if the pair does not move this number.
  bool has_peers(std::size_t i) const;

 private:
  /// The `least_column` largest moves up and down, the largest first.
  struct LargestMoves {
    std::vector<double> up;
    std::vector<double> down;

    /// Whether there are enough, and all go at least half as far as these moves.
    bool come_near(double move_up, double move_down) const;
  };

  /// A value that is beyond all others, and how many numbers have it.
  struct Extreme {
    double value = -infinity;
    std::size_t count = 0;

    void add(double other);
    bool is_common_at(double other) const { return other == value && count >= least_column; }
  };

  struct Column {
    /// Of the numbers that move in proportion to less noise.
    LargestMoves smooth;
    /// Of the others that stay whole, such as pixels and labels.
    LargestMoves whole;
    /// Of the rest, such as results that are printed with few digits.
    LargestMoves stepped;
    double largest_relative_move = 0;
    Extreme greatest;
    /// Of the negated values.
    Extreme least;
  };

  bool stays_whole(std::size_t i) const;
  bool may_be_clamped(const Column& column, std::size_t i) const;

  const OutputMoves* moves_;
  const Envelope* pair_;
  std::vector<Column> columns_;
};

}  // namespace clprec
