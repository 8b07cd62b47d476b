#include "host/tools/digits/miss_test.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/distributions/students_t.hpp>
#include <numeric>

namespace clprec {
namespace {

/// The chance of a wrong miss that each judgement of the mean accepts. A wrong "meets" has the same
/// after eight runs.
constexpr double accepted_chance = 1.0 / 256;
/// A move of so many tolerances is a miss by itself. The largest of eight moves is about twice
/// their deviation s. Rounding to nearest has half their variance, so it lands within the tolerance
/// t with a chance of 1.13 t / s, which is then below 1%.
constexpr double gross_move = 256;

}  // namespace

MissTest::MissTest(const OutputMoves& moves, Repeatability repeatability, double tolerance)
    : moves_(&moves), tolerance_(tolerance), allowed_mean_(tolerance) {
  double all_weights = 0;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    // A NaN in a random run says nothing of a finite value's error.
    const bool is_spoilt = std::isfinite(moves.plain.values[i]) && moves.random.has_infinite(i);
    if (!moves.is_moved_beyond(i, tolerance) || is_spoilt || moves.may_be_exact(i) ||
        moves.role(i, repeatability) != NumberRole::judged)
      continue;
    all_weights += std::abs(suspects_.emplace_back(Suspect{i, weight_of(i)}).weight);
    is_open_ = is_open_ || grossness_of(i, moves.random.largest(i)) == 1;
  }
  has_weights_ = all_weights != 0;
  if (!has_weights_) return;
  is_open_ = true;
  for (Suspect& suspect : suspects_) {
    if (suspect.weight == 0) continue;
    suspect.weight /= all_weights;
    allowed_mean_ +=
        std::abs(suspect.weight) * moves.relative(suspect.index, moves.unit(suspect.index));
  }
}

/// A number tells the more, the further its mean is beyond the tolerance and the less it scatters.
double MissTest::weight_of(std::size_t i) const {
  if (!moves_->has_size(i) || moves_->random.has_infinite(i)) return 0;
  const double mean = moves_->random.mean(i);
  const double excess = moves_->relative(i, std::abs(mean) - moves_->unit(i)) - tolerance_;
  const double typical = moves_->relative(i, moves_->random.typical(i));
  return excess > 0 ? std::copysign(excess / typical / typical, mean) : 0;
}

double MissTest::grossness_of(std::size_t i, double move) const {
  const double error = moves_->relative(i, std::abs(move) - moves_->unit(i));
  return error > gross_move * tolerance_ ? 1 : error > 0 ? error / (gross_move * tolerance_) : 0;
}

void MissTest::add(const OutputReading& run) {
  const OutputReading& plain = moves_->plain;
  const PairedNumbers paired = paired_with(plain, run);
  // A tiny loss moves its result by a whole ulp in rare runs, and so does some of many in each run.
  // So only a number that is chosen beforehand counts for a gross move.
  const Suspect& worst = *std::ranges::max_element(suspects_, {}, [this](const Suspect& suspect) {
    return std::pair(suspect.grossness,
                     moves_->relative(suspect.index, moves_->random.typical(suspect.index)));
  });
  double mean = 0;
  for (Suspect& suspect : suspects_) {
    const std::size_t i = suspect.index;
    const double move = move_of(i, plain, run, paired);
    if (std::isfinite(plain.values[i]) && !std::isfinite(move)) continue;
    const double grossness = grossness_of(i, move);
    if (&suspect == &worst && grossness == 1 && means_.size() < least_runs) misses_ = true;
    suspect.grossness += grossness;
    if (moves_->relative(i, std::abs(move) - moves_->unit(i)) > tolerance_) moves_beyond_ = true;
    if (suspect.weight != 0)
      mean += suspect.weight * std::copysign(moves_->relative(i, std::abs(move)), move);
  }
  means_.push_back(mean);
  if (!misses_ && means_.size() >= least_runs && std::has_single_bit(means_.size())) judge_mean();
  if (misses_) is_open_ = false;
}

/// No weighted mean of errors exceeds the largest one. Student's distribution gives the chance that
/// the true one is within what is allowed, whether or not the numbers move together.
void MissTest::judge_mean() {
  const auto runs = static_cast<double>(means_.size());
  const double mean = std::accumulate(means_.begin(), means_.end(), 0.0) / runs;
  is_open_ = has_weights_ && std::abs(mean) > allowed_mean_ && std::isfinite(mean);
  if (!is_open_) return;
  double scatter = 0;
  for (const double of_run : means_) scatter = std::hypot(scatter, of_run - mean);
  const double standard_error = scatter / std::sqrt(runs * (runs - 1));
  const boost::math::students_t distribution(runs - 1);
  const auto chance_below = [&](double limit) {
    return cdf(distribution, (limit - std::abs(mean)) / standard_error);
  };
  misses_ = chance_below(allowed_mean_) - chance_below(-allowed_mean_) < accepted_chance;
}

MissEvidence MissTest::evidence() const {
  if (misses_) return MissEvidence::confirmed;
  if (means_.size() < least_runs) return MissEvidence::none;
  if (!moves_beyond_) return MissEvidence::only_exaggerated;
  return is_open_ ? MissEvidence::needs_more_runs : MissEvidence::none;
}

}  // namespace clprec
