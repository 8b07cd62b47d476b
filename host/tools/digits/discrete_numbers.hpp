// Counts, ranks and flags can be exactly right, however far random rounding moves them.
#pragma once

#include "host/tools/digits/moves.hpp"

namespace clprec {

/// Tells which numbers of one output may be of that kind, from the plain and the random runs.
class DiscreteNumbers {
 public:
  explicit DiscreteNumbers(const OutputMoves& moves);

  /// Whether the number is whole, or a whole one divided by a total, or is only reordered with the
  /// others of its column, line or array.
  bool contains(std::size_t i) const;

 private:
  const OutputMoves* moves_;
  std::vector<bool> is_reordered_;
};

}  // namespace clprec
