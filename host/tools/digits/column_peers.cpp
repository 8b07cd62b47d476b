#include "host/tools/digits/column_peers.hpp"

#include <algorithm>

namespace clprec {
namespace {

void keep_if_large(std::vector<double>& largest, double move) {
  largest.insert(std::ranges::upper_bound(largest, move, std::greater{}), move);
  if (largest.size() > least_column) largest.pop_back();
}

}  // namespace

bool ColumnPeers::LargestMoves::come_near(double move_up, double move_down) const {
  return std::min(up.size(), down.size()) == least_column && move_up / 2 <= up.back() &&
         move_down / 2 <= down.back();
}

void ColumnPeers::Extreme::add(double other) {
  if (other > value) *this = {other, 0};
  if (other == value) ++count;
}

ColumnPeers::ColumnPeers(const OutputMoves& moves, const Envelope& pair,
                         Repeatability repeatability)
    : moves_(&moves), pair_(&pair), columns_(moves.columns()) {
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (!pair.shows(i) || moves.role(i, repeatability) != NumberRole::judged) continue;
    Column& column = columns_[moves.column_of(i)];
    column.greatest.add(moves.plain.values[i]);
    column.least.add(-moves.plain.values[i]);
    if (moves.is_moved_alike(pair, i)) continue;
    LargestMoves& kind = moves.response(i) == NoiseResponse::grows ? column.smooth
                         : stays_whole(i)                          ? column.whole
                                                                   : column.stepped;
    const auto [down, up] = pair.extremes(i);
    if (up > moves.largest_move(i)) keep_if_large(kind.up, up);
    if (-down > moves.largest_move(i)) keep_if_large(kind.down, -down);
    column.largest_relative_move =
        std::max(column.largest_relative_move, moves.relative(i, pair.largest(i)));
  }
}

bool ColumnPeers::stays_whole(std::size_t i) const { return moves_->is_whole_in(*pair_, i); }

/// A result is 1 if all are scaled to it.
bool ColumnPeers::may_be_clamped(const Column& column, std::size_t i) const {
  const double value = moves_->plain.values[i];
  return value == 0 || std::abs(value) == 1 || column.greatest.is_common_at(value) ||
         column.least.is_common_at(-value);
}

bool ColumnPeers::has_peers(std::size_t i) const {
  const Column& column = columns_[moves_->column_of(i)];
  // A small count may move less far than large ones, and yet by more of its size.
  if (moves_->is_moved_alike(*pair_, i) &&
      moves_->relative(i, pair_->largest(i)) > column.largest_relative_move)
    return false;
  const auto [down, up] = pair_->extremes(i);
  const bool has_only_pair = moves_->is_shaken_in_other_code && pair_->largest(i) != 0;
  const auto [shaken_down, shaken_up] = (has_only_pair ? *pair_ : moves_->shaken).extremes(i);
  const auto is_like = [move_up = std::max(up, shaken_up),
                        move_down = -std::min(down, shaken_down)](const LargestMoves& peers) {
    return peers.come_near(move_up, move_down);
  };
  if (stays_whole(i)) return is_like(column.whole);
  return is_like(column.stepped) || (may_be_clamped(column, i) && is_like(column.smooth));
}

}  // namespace clprec
