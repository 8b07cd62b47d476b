#include "host/tools/digits/miss_test.hpp"

#include <algorithm>
#include <bit>

#include "host/tools/digits/discrete_numbers.hpp"

namespace clprec {
namespace {

/// The chance of a wrong miss that each judgement of a mean accepts. A wrong "meets" has the same
/// after eight runs.
constexpr double accepted_chance = 1.0 / 256;
/// A move of so many tolerances is a miss by itself. The largest of eight moves is about twice
/// their deviation s. Rounding to nearest has half their variance, so it lands within the tolerance
/// t with a chance of 1.13 t / s, which is then below 1%.
constexpr double gross_move = 256;
/// So is a smallest move of so many, since the smallest of 16 is about a sixteenth of the largest.
constexpr double gross_least_move = 16;
/// A loss counts as tiny if runs that do not exaggerate it move its result at most this often. One
/// that moves it in half of all runs stays put in eight of them with the accepted chance.
constexpr double most_moves_of_tiny_loss = 1.0 / 16;

/// Rounding to nearest keeps the order of results, and random rounding does not. So every random
/// run may move a count, or another number that is not in proportion to the noise, off its exact
/// value. Less noise then leaves it where it is.
bool may_be_spoiled_by_noise(const OutputMoves& moves, std::size_t i, bool is_discrete,
                             double tolerance) {
  if (!is_discrete && !is_out_of_proportion(moves.response(i))) return false;
  return moves.widened.runs != 0 ? !moves.is_moved_by_double(i, tolerance)
                                 : is_discrete || moves.is_short(i);
}

}  // namespace

MissTest::MissTest(const OutputMoves& moves, Repeatability repeatability, double tolerance,
                   KernelJumps jumps)
    : moves_(&moves), tolerance_(tolerance) {
  const DiscreteNumbers discrete(moves);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const bool is_finite = std::isfinite(moves.plain.values[i]);
    // A NaN in a random run says nothing of a finite value's error.
    if (!moves.is_moved_beyond(i, tolerance) || (is_finite && moves.random.has_infinite(i)) ||
        moves.may_be_exact(i) || moves.role(i, repeatability) != NumberRole::judged ||
        (is_finite && may_be_spoiled_by_noise(moves, i, discrete.contains(i), tolerance)))
      continue;
    const NoiseResponse response = moves.response(i);
    const bool is_jump = jumps != KernelJumps::none && response < NoiseResponse::grows;
    if (is_finite && (is_jump || may_be_to_one_side(response))) {
      // Many results can lie exactly on edges or at clamps, and every run moves a mean of those.
      if (jumps != KernelJumps::to_whole_numbers && (is_jump || !moves.is_short(i)))
        offer_witness(i, is_jump);
    } else if (!is_finite || moves.has_size(i)) {
      watch_smooth(i);
    }
    if (is_finite && !moves.has_size(i) && !may_be_to_one_side(response)) watch_zero(i, is_jump);
  }
}

double MissTest::error_of(std::size_t i, double move) const {
  return moves_->relative(i, std::abs(move) - moves_->unit(i));
}

/// A number tells the more, the further its mean is beyond the tolerance and the less it scatters.
void MissTest::watch_smooth(std::size_t i) {
  const Envelope& random = moves_->random;
  const bool may_be_hit = moves_->may_be_hit_exactly(i);
  smooth_.push_back({i, may_be_hit});
  may_be_gross_ =
      may_be_gross_ || (!may_be_hit && error_of(i, random.largest(i)) > gross_move * tolerance_);
  const double excess = error_of(i, random.mean(i)) - tolerance_;
  if (random.has_infinite(i) || excess <= 0) return;
  const double typical = moves_->relative(i, random.typical(i));
  const double allowed = tolerance_ + moves_->relative(i, moves_->unit(i));
  if (may_be_hit) {
    of_hits_.watch(i, std::copysign(excess / typical, random.mean(i)), allowed / typical);
  } else {
    of_smooth_.watch(i, std::copysign(excess / typical / typical, random.mean(i)), allowed);
  }
}

/// However tiny the loss, a zero that is not exact has no right digit.
void MissTest::watch_zero(std::size_t i, bool is_jump) {
  const Envelope& random = moves_->random;
  const double typical = random.typical(i);
  if (!is_jump) of_hits_.watch(i, random.mean(i) / typical, moves_->unit(i) / typical);
  if (2 * random.times_moved(i) >= random.runs) absorbed_.push_back(i);
}

/// The mean of such a number's moves says nothing. An exact result on the edge of a jump is crossed
/// by some runs, but not by all. A norm of errors moves away from its exact value in every run.
void MissTest::offer_witness(std::size_t i, bool is_jump) {
  const Envelope& random = moves_->random;
  const bool has_side = is_jump && error_of(i, random.bias(i)) > tolerance_;
  const double least = has_side ? tolerance_ : gross_least_move * tolerance_;
  const double margin = error_of(i, random.smallest(i)) / least;
  if (margin > (witness_ ? witness_->margin : 1))
    witness_ = {i, least, has_side ? std::copysign(1.0, random.mean(i)) : 0, margin};
}

bool MissTest::is_open() const {
  if (misses_) return false;
  return runs_ >= least_runs ? are_means_beyond_
                             : may_be_gross_ || witness_ || !absorbed_.empty() ||
                                   !of_smooth_.is_empty() || !of_hits_.is_empty();
}

void MissTest::add(const OutputReading& run) {
  const OutputReading& plain = moves_->plain;
  const PairedNumbers paired = paired_with(plain, run);
  const auto move = [&](std::size_t i) {
    const double moved = move_of(i, plain, run, paired);
    if (std::isfinite(plain.values[i]) && !std::isfinite(moved)) return 0.0;
    moves_beyond_ = moves_beyond_ || error_of(i, moved) > tolerance_;
    return moved;
  };
  of_smooth_.add_run([&](std::size_t i) {
    const double moved = move(i);
    return std::copysign(moves_->relative(i, std::abs(moved)), moved);
  });
  of_hits_.add_run([&](std::size_t i) { return move(i) / moves_->random.typical(i); });
  if (runs_++ < least_runs) {
    look_for_gross_move(move);
    moves_of_absorbed_ += std::ranges::count_if(absorbed_, [&](auto i) { return move(i) != 0; });
    if (witness_) {
      const double moved = move(witness_->index);
      if (moved * witness_->side < 0 || error_of(witness_->index, moved) <= witness_->least)
        witness_.reset();
    }
  }
  if (!misses_ && runs_ >= least_runs && std::has_single_bit(runs_)) judge_series();
}

/// A tiny loss moves its result by a whole ulp in rare runs, and so some of many numbers in each
/// run. So only the number that has been the worst until this run counts.
void MissTest::look_for_gross_move(const MoveOf& move) {
  const auto worst = std::ranges::max_element(smooth_, {}, [this](const Smooth& number) {
    return std::tuple(!number.may_be_hit, number.grossness,
                      moves_->relative(number.index, moves_->random.typical(number.index)));
  });
  for (auto number = smooth_.begin(); number != smooth_.end(); ++number) {
    const double part = error_of(number->index, move(number->index)) / (gross_move * tolerance_);
    misses_ = misses_ || (number == worst && !number->may_be_hit && part > 1);
    number->grossness += std::min(part, 1.0);
  }
}

void MissTest::judge_series() {
  const bool has_tiny_losses =
      static_cast<double>(moves_of_absorbed_) <
      most_moves_of_tiny_loss * static_cast<double>(least_runs * absorbed_.size());
  misses_ = witness_ || has_tiny_losses || of_smooth_.chance_within() < accepted_chance ||
            of_hits_.chance_of_scatter() < accepted_chance;
  are_means_beyond_ = of_smooth_.is_beyond() || of_hits_.is_beyond();
}

MissEvidence MissTest::evidence() const {
  if (misses_) return MissEvidence::confirmed;
  if (runs_ < least_runs) return MissEvidence::none;
  if (are_means_beyond_) return MissEvidence::needs_more_runs;
  return moves_beyond_ || smooth_.empty() ? MissEvidence::none : MissEvidence::only_exaggerated;
}

}  // namespace clprec
