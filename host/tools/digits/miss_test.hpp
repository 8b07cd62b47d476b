// Whether the plain run's own error is beyond the tolerance. A move does not tell, since it also
// holds the random run's error. docs/digits.md lists the grounds for a miss.
#pragma once

#include "host/precision/random_rounding.hpp"
#include "host/tools/digits/moves.hpp"
#include "host/tools/digits/weighted_mean.hpp"

namespace clprec {

/// Takes runs of one output that exaggerate no loss and are independent of its random runs. Those
/// only choose the numbers to watch, so that the luckiest of many numbers proves nothing.
class MissTest {
 public:
  /// Most grounds need this many runs. Means are judged again whenever the runs have doubled.
  static constexpr std::size_t least_runs = 8;

  /// `jumps` are those of the program's kernels.
  MissTest(const OutputMoves& moves, Repeatability repeatability, double tolerance,
           KernelJumps jumps);

  /// Whether a further run could show a miss.
  bool is_open() const;
  void add(const OutputReading& run);
  MissEvidence evidence() const;

 private:
  using MoveOf = std::function<double(std::size_t)>;

  /// A number whose error is in proportion to the roundings.
  struct Smooth {
    std::size_t index;
    /// Whether the exact result may be its very value, so that no single move tells.
    bool may_be_hit;
    /// The sum of its moves in this test, each as a part of a gross move and at most 1.
    double grossness = 0;
  };

  /// A number that is not smooth, and that each run must move by more than `least` of its size.
  struct Witness {
    std::size_t index;
    double least;
    /// The sign that each of its moves must have, or 0 for any.
    double side;
    /// Its smallest move in the random runs, as a multiple of `least`.
    double margin;
  };

  /// The relative error that a move shows. Each of two printed values may be half a unit off.
  double error_of(std::size_t i, double move) const;
  void watch_smooth(std::size_t i);
  void watch_zero(std::size_t i, bool is_jump);
  void offer_witness(std::size_t i, bool is_jump);
  void look_for_gross_move(const MoveOf& move);
  void judge_series();

  const OutputMoves* moves_;
  double tolerance_;
  std::vector<Smooth> smooth_;
  bool may_be_gross_ = false;
  WeightedMean of_smooth_;
  std::optional<Witness> witness_;
  /// Of the zeros and the other numbers whose error may be exactly 0, in units of a typical move.
  WeightedMean of_hits_;
  /// The zeros that half of the random runs move, and how often the runs of this test move one.
  std::vector<std::size_t> absorbed_;
  std::size_t moves_of_absorbed_ = 0;
  std::size_t runs_ = 0;
  bool misses_ = false;
  bool are_means_beyond_ = false;
  bool moves_beyond_ = false;
};

}  // namespace clprec
