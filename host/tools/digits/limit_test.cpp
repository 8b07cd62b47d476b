#include "host/tools/digits/limit_test.hpp"

#include <algorithm>

namespace clprec {

LimitTest::LimitTest(const OutputMoves& moves, Repeatability repeatability, double tolerance)
    : moves_(&moves), repeatability_(repeatability), columns_(moves.columns()) {
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (moves.role(i, repeatability) != NumberRole::judged) continue;
    const bool is_shaken = is_far(i, moves.shaken.largest(i));
    const NoiseResponse response = moves.response(i);
    // A norm of errors that the usual noise moves has a bound of its own.
    const bool is_explained =
        response == NoiseResponse::grows || (may_be_to_one_side(response) && !moves.is_unmoved(i));
    if (is_explained || moves.is_moved_beyond(i, tolerance) ||
        !(is_shaken || moves.shaken.lacks(i)))
      continue;
    open_.push_back(i);
    signs_.resize(moves.size());
    if (!is_shaken) continue;
    signs_[i] = Sign::one_run_moves_it;
    ++columns_[moves.column_of(i)].shaken;
  }
}

/// Whether a move is beyond those of the usual noise, and more than the print's own rounding.
bool LimitTest::is_far(std::size_t i, double distance) const {
  return distance > moves_->largest_move(i) + 1.5 * moves_->unit(i);
}

void LimitTest::add(const Envelope& pair) {
  if (pairs_++ == 0 && is_open()) count_sides(pair);
  std::erase_if(open_, [&](std::size_t i) { return !take(pair, i); });
}

void LimitTest::count_sides(const Envelope& pair) {
  for (std::size_t i = 0; i < moves_->size(); ++i) {
    if (!pair.shows(i) || moves_->role(i, repeatability_) != NumberRole::judged) continue;
    const auto [down, up] = pair.extremes(i);
    Column& column = columns_[moves_->column_of(i)];
    column.up += up > moves_->largest_move(i) ? 1 : 0;
    column.down += -down > moves_->largest_move(i) ? 1 : 0;
  }
}

bool LimitTest::take(const Envelope& pair, std::size_t i) {
  // The program may stop its report at such errors.
  if (!pair.shows(i)) return true;
  const auto [down, up] = pair.extremes(i);
  const double usual = moves_->largest_move(i);
  const bool is_alike = pair.bias(i) > usual;
  // No count of failures or norm of errors is below zero.
  const bool is_least = is_alike && moves_->plain.values[i] == 0 && up > 0;
  if (is_least || std::min(-down, up) > usual) {
    signs_[i] = Sign::none;
    return false;
  }
  if (is_far(i, pair.largest(i)))
    signs_[i] =
        std::max(signs_[i], is_alike ? Sign::both_runs_move_it_alike : Sign::one_run_moves_it);
  return is_alike;
}

std::vector<bool> LimitTest::may_be_at_limit() const {
  std::vector<std::size_t> alike(moves_->columns());
  for (std::size_t i = 0; i < signs_.size(); ++i)
    alike[moves_->column_of(i)] += signs_[i] == Sign::both_runs_move_it_alike ? 1 : 0;
  std::vector<bool> suspects(signs_.size());
  for (std::size_t i = 0; i < signs_.size(); ++i) {
    if (signs_[i] == Sign::none) continue;
    // Among many results, some are near an edge or a clamp, which only one run crosses. And a few
    // move alike by chance, as a label does between three classes.
    const Column& column = columns_[moves_->column_of(i)];
    const bool has_many_results = std::min(column.up, column.down) >= least_column;
    const bool is_rare = 2 * alike[moves_->column_of(i)] < column.shaken;
    suspects[i] = !has_many_results || (signs_[i] == Sign::both_runs_move_it_alike && !is_rare);
  }
  return suspects;
}

}  // namespace clprec
