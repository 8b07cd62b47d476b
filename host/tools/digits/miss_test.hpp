// Whether the plain run's own error is beyond the tolerance. A move does not tell, since it also
// holds the random run's error. But the random runs have the exact result as their mean.
#pragma once

#include "host/tools/digits/moves.hpp"

namespace clprec {

/// Takes runs of one output that exaggerate no loss and are independent of its random runs. Those
/// only choose the numbers to watch, so that the luckiest of many numbers proves nothing.
class MissTest {
 public:
  /// The fewest runs whose mean is judged. It is judged again whenever their number has doubled.
  static constexpr std::size_t least_runs = 8;

  MissTest(const OutputMoves& moves, Repeatability repeatability, double tolerance);

  /// Whether a further run could show a miss.
  bool is_open() const { return is_open_; }
  void add(const OutputReading& run);
  MissEvidence evidence() const;

 private:
  /// A number that the random runs move beyond the tolerance.
  struct Suspect {
    std::size_t index;
    /// Its part in the weighted mean of the moves, with the sign of the side that it moves to.
    double weight;
    /// The sum of its moves in this test, each as a part of a gross move and at most 1.
    double grossness = 0;
  };

  double weight_of(std::size_t i) const;
  /// The part of a gross move that this one is, at most 1.
  double grossness_of(std::size_t i, double move) const;
  void judge_mean();

  const OutputMoves* moves_;
  double tolerance_;
  std::vector<Suspect> suspects_;
  bool has_weights_ = false;
  /// The most that the weighted mean is in truth if all numbers meet the tolerance.
  double allowed_mean_;
  /// The weighted mean of each run's relative moves.
  std::vector<double> means_;
  bool is_open_ = false;
  bool misses_ = false;
  bool moves_beyond_ = false;
};

}  // namespace clprec
