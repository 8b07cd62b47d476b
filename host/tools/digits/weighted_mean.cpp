#include "host/tools/digits/weighted_mean.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <numeric>

namespace clprec {

void WeightedMean::watch(std::size_t index, double weight, double allowed) {
  if (weight == 0 || !std::isfinite(weight)) return;
  weights_.emplace_back(index, weight);
  allowed_ += std::abs(weight) * allowed;
}

void WeightedMean::add_run(const std::function<double(std::size_t)>& move) {
  double& sum = runs_.emplace_back();
  for (const auto& [index, weight] : weights_) sum += weight * move(index);
}

double WeightedMean::mean() const {
  return std::accumulate(runs_.begin(), runs_.end(), 0.0) / static_cast<double>(runs_.size());
}

bool WeightedMean::is_beyond() const {
  return std::abs(mean()) > allowed_ && std::isfinite(mean());
}

double WeightedMean::chance_below(double limit) const {
  const auto runs = static_cast<double>(runs_.size());
  const double seen = mean();
  double scatter = 0;
  for (const double run : runs_) scatter = std::hypot(scatter, run - seen);
  const double standard_error = scatter / std::sqrt(runs * (runs - 1));
  return cdf(boost::math::students_t(runs - 1), (limit - std::abs(seen)) / standard_error);
}

double WeightedMean::chance_within() const {
  return is_beyond() ? chance_below(allowed_) - chance_below(-allowed_) : 1;
}

double WeightedMean::chance_of_scatter() const {
  return is_beyond() ? 2 * chance_below(allowed_) : 1;
}

}  // namespace clprec
