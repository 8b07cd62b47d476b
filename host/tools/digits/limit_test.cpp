#include "host/tools/digits/limit_test.hpp"

#include <algorithm>

namespace clprec {
namespace {

/// Whether the least amplified noise has shown how the number's error follows the roundings, or has
/// left a doubt of its own.
bool is_explained(const OutputMoves& moves, std::size_t i) {
  return moves.response(i) == NoiseResponse::grows || moves.response(i) == NoiseResponse::unknown ||
         (moves.shared_error(i).norm_of_errors != 0 && !moves.is_unmoved(i));
}

}  // namespace

LimitTest::LimitTest(const OutputMoves& moves, Repeatability repeatability, double tolerance)
    : moves_(&moves), repeatability_(repeatability) {
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const bool is_shaken = is_far(i, moves.shaken.largest(i));
    if (!(is_shaken || moves.shaken.lacks(i)) || is_explained(moves, i) ||
        moves.is_moved_beyond(i, tolerance) || moves.role(i, repeatability) != NumberRole::judged)
      continue;
    open_.push_back(i);
    signs_.resize(moves.size());
    if (is_shaken) signs_[i] = Sign::no_pair_moves_it;
  }
}

/// Whether a move is beyond those of the usual noise, and more than the print's own rounding.
bool LimitTest::is_far(std::size_t i, double distance) const {
  return distance > moves_->largest_move(i) + moves_->print_noise(i);
}

void LimitTest::add(const Envelope& pair) {
  if (!is_open()) return;
  const ColumnPeers peers(*moves_, pair, repeatability_);
  std::erase_if(open_, [&](std::size_t i) { return !take(pair, peers, i); });
}

void LimitTest::reopen_for_unreached() {
  open_.clear();
  for (std::size_t i = 0; i < signs_.size(); ++i) {
    if (signs_[i] == Sign::no_pair_moves_it) open_.push_back(i);
  }
}

bool LimitTest::take(const Envelope& pair, const ColumnPeers& peers, std::size_t i) {
  // The program may stop its report at such errors.
  if (!pair.shows(i)) return true;
  const auto [down, up] = pair.extremes(i);
  const bool is_alike = moves_->is_moved_alike(pair, i);
  // No count of failures or norm of errors is below zero.
  const bool is_least = is_alike && moves_->plain.values[i] == 0 && up > 0;
  const bool is_like_its_column = signs_[i] != Sign::both_runs_move_it_alike && peers.has_peers(i);
  if (std::min(-down, up) > moves_->largest_move(i) || is_least || is_like_its_column) {
    signs_[i] = Sign::none;
    return false;
  }
  if (is_far(i, pair.largest(i)))
    signs_[i] =
        std::max(signs_[i], is_alike ? Sign::both_runs_move_it_alike : Sign::one_run_moves_it);
  return is_alike;
}

std::vector<bool> LimitTest::may_be_at_limit() const {
  std::vector<bool> suspects(signs_.size());
  for (std::size_t i = 0; i < signs_.size(); ++i) suspects[i] = signs_[i] != Sign::none;
  return suspects;
}

}  // namespace clprec
