// Student's test of one weighted mean of many numbers' moves. No such mean of errors exceeds the
// largest of them, and the test holds whether or not the numbers move together.
#pragma once

#include <functional>
#include <vector>

namespace clprec {

class WeightedMean {
 public:
  /// Takes in a number whose error may be up to `allowed`. The weight has the sign of the side to
  /// which it is expected to move, and must not depend on the runs that are tested.
  void watch(std::size_t index, double weight, double allowed);
  /// `move` gives a number's move in a further run, by its index.
  void add_run(const std::function<double(std::size_t)>& move);

  bool is_empty() const { return weights_.empty(); }
  /// Whether the mean of the runs so far is beyond what is allowed.
  bool is_beyond() const;
  /// The chance that the true mean is within what is allowed, after two runs or more.
  double chance_within() const;
  /// The chance that runs scatter as far as they did if it is. Unlike the other, this chance does
  /// not fall as the allowed range narrows, so it suits a mean that may be exactly zero.
  double chance_of_scatter() const;

 private:
  double mean() const;
  /// The chance that the true mean, taken with the sign of the one that was seen, is below `limit`.
  double chance_below(double limit) const;

  std::vector<std::pair<std::size_t, double>> weights_;
  double allowed_ = 0;
  /// The weighted sum of each run's moves.
  std::vector<double> runs_;
};

}  // namespace clprec
