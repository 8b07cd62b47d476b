#include "host/tools/digits/limit_test.hpp"

namespace clprec {

LimitTest::LimitTest(const OutputMoves& moves, Repeatability repeatability)
    : moves_(&moves), followers_(moves.columns()) {
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (!moves.is_unmoved(i) || !moves.is_changed_by_shaking(i) ||
        moves.role(i, repeatability) != NumberRole::judged)
      continue;
    // No count of failures or norm of errors is below zero.
    const bool is_least = moves.plain.values[i] == 0 && moves.shaken.extremes(i).second > 0;
    if (is_least || moves.response(i) == NoiseResponse::grows) {
      ++followers_[moves.column_of(i)];
      continue;
    }
    open_.push_back(i);
    is_suspect_.resize(moves.size());
  }
}

void LimitTest::add(const Envelope& pair) {
  std::erase_if(open_, [&](std::size_t i) {
    // The program may stop its report at such errors. Then less noise must tell.
    if (!pair.shows(i)) {
      is_suspect_[i] = is_suspect_[i] || moves_->shaken.largest(i) != 0;
      return false;
    }
    const auto [down, up] = pair.extremes(i);
    if (pair.bias(i) != 0) {
      is_suspect_[i] = true;
      return false;
    }
    if (down < 0 && up > 0) is_suspect_[i] = false;
    if (!is_suspect_[i] && down != up) ++followers_[moves_->column_of(i)];
    return true;
  });
}

std::vector<bool> LimitTest::may_be_at_limit() const {
  std::vector<bool> suspects = is_suspect_;
  std::vector<std::size_t> of_column(moves_->columns());
  for (std::size_t i = 0; i < suspects.size(); ++i)
    of_column[moves_->column_of(i)] += suspects[i] ? 1 : 0;
  // Among many results, a few move to one side by chance, as a label does between three classes.
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    const std::size_t column = moves_->column_of(i);
    if (followers_[column] >= std::max(least_column, of_column[column])) suspects[i] = false;
  }
  return suspects;
}

}  // namespace clprec
