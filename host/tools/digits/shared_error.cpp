#include "host/tools/digits/shared_error.hpp"

#include <algorithm>

namespace clprec {
namespace {

// These three were chosen on simulated solvers. docs/digits.md has their rates of wrong answers.

/// With a smaller even move, as a part of the odd one, a column counts as linear in the noise.
constexpr double most_even_of_linear = 1.0 / 16;
/// A decision that noise flips moves only one run of the pair, so none of that move is to one side.
constexpr double least_part_to_one_side = 1.0 / 4;
/// Half of what a move in proportion to the noise grows by.
constexpr double least_growth = amplitudes[1] / amplitudes[0] / 2;

/// The least noise is 256 times that of rounding, but may be far smaller by chance. So rounding
/// adds at most this part of what such noise adds to a norm of errors.
constexpr double most_part_of_rounding = 1.0 / 8;

/// The Euclidean norms of the relative moves of one column in a pair of runs.
struct PairedMoves {
  /// Half the sum and half the difference of the two moves.
  double even = 0;
  double odd = 0;
  /// What both runs move to the same side.
  double to_one_side = 0;
  /// The moves under random rounding.
  double usual = 0;
  /// How many numbers these norms are of.
  std::size_t count = 0;

  bool is_curved() const { return even > most_even_of_linear * odd; }
  bool is_alike() const { return to_one_side > std::max(usual, least_part_to_one_side * even); }
};

bool is_telling(const OutputMoves& moves, const Envelope& pair, std::size_t i,
                Repeatability repeatability) {
  return pair.shows(i) && moves.has_finite_size(i) &&
         moves.role(i, repeatability) == NumberRole::judged;
}

std::vector<PairedMoves> moves_by_column(const OutputMoves& moves, const Envelope& pair,
                                         Repeatability repeatability) {
  std::vector<PairedMoves> columns(moves.columns());
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (!is_telling(moves, pair, i, repeatability)) continue;
    const auto add = [&](double& squares, double move) {
      squares += std::pow(moves.relative(i, move), 2);
    };
    PairedMoves& column = columns[moves.column_of(i)];
    ++column.count;
    add(column.even, pair.centre(i));
    add(column.odd, pair.largest(i) - pair.centre(i));
    add(column.to_one_side, pair.bias(i));
    add(column.usual, moves.largest_move(i) + moves.unit(i));
  }
  for (PairedMoves& column : columns) {
    for (double* squares : {&column.even, &column.odd, &column.to_one_side, &column.usual})
      *squares = std::sqrt(*squares);
  }
  return columns;
}

/// Whether a column's moves in pair number `p`, from 0, call for the next pair.
bool calls_for_next(const PairedMoves& column, std::size_t p) {
  return p + 1 < amplitudes.size() && (p == 0 ? column.is_curved() : column.is_alike());
}

/// For each pair, the moves of each column.
using ColumnsOfPairs = std::vector<std::vector<PairedMoves>>;

/// Whether a pair that the column calls for has none of its numbers.
bool lacks_pair(const ColumnsOfPairs& sizes, std::size_t column) {
  for (std::size_t p = 0; p < sizes.size() && sizes[p][column].count != 0; ++p) {
    if (!calls_for_next(sizes[p][column], p)) return false;
  }
  return true;
}

/// The index of the first pair whose move does not grow with the next, or else the count of pairs.
std::size_t first_to_level_off(const ColumnsOfPairs& sizes, std::size_t column) {
  if (!sizes[0][column].is_curved()) return sizes.size();
  for (std::size_t p = 0; p < std::min(sizes.size(), amplitudes.size() - 1); ++p) {
    const double next = p + 1 < sizes.size() ? sizes[p + 1][column].even : 0;
    if (sizes[p][column].is_alike() && next < least_growth * sizes[p][column].even) return p;
  }
  return sizes.size();
}

/// Whether the second pair moves a column hardly further than the first, and both of its runs end
/// where random rounding could not tell them apart. The move itself may be as small as a random
/// one.
bool reaches_limit(const ColumnsOfPairs& sizes, std::size_t column) {
  if (sizes.size() < 2 || !sizes[0][column].is_curved()) return false;
  const PairedMoves& second = sizes[1][column];
  return second.to_one_side > 0 && second.odd <= second.usual &&
         second.even < least_growth * sizes[0][column].even;
}

/// What the three functions above find for one column.
struct ColumnSigns {
  std::size_t first_to_level_off;
  bool lacks_pair;
  bool has_limit;
};

NoiseResponse response_to(const Envelope& pair, const OutputMoves& moves, std::size_t i) {
  if (!pair.shows(i)) return NoiseResponse::unknown;
  const double usual = moves.usual_move(i) + moves.unit(i);
  // In a linear response, what both runs share is the plain run's own error, which is within
  // `usual`. If only one run moves, as at a clamp, they share half of that move.
  // docs/digits.md has the rates of wrong and of unknown verdicts on real kernels.
  if (pair.centre(i) > std::max(2 * usual, pair.largest(i) / 3)) return NoiseResponse::to_one_side;
  if (pair.largest(i) > least_growth * usual) return NoiseResponse::grows;
  // Short values get no such noise, so it hardly moves a sum that stalls at a power of two, or what
  // the host makes of results that round to 1. The shaken run does move those.
  if (least_growth * pair.largest(i) <= usual) {
    const bool stays_near = moves.usual_move(i) != 0 && moves.shaken.runs != 0 &&
                            moves.shaken.largest(i) <= least_growth * usual;
    return stays_near ? NoiseResponse::levels_off : NoiseResponse::does_not_grow;
  }
  // The move is mostly the plain run's bias, or a jump. Around a bias, the runs spread in
  // proportion to the noise.
  const bool scatters = pair.spread(i) > least_growth * moves.random.spread(i) + moves.unit(i);
  return scatters ? NoiseResponse::does_not_grow : NoiseResponse::levels_off;
}

/// A zero holds no norm of errors, whatever noise does to it.
double norm_of_errors_in(const Envelope& pair, const OutputMoves& moves, std::size_t i) {
  if (moves.plain.values[i] == 0 || response_to(pair, moves, i) != NoiseResponse::to_one_side)
    return 0;
  return most_part_of_rounding * std::max(pair.bias(i) - moves.unit(i), 0.0);
}

}  // namespace

bool needs_more_noise(const OutputMoves& moves, std::span<const Envelope> pairs,
                      Repeatability repeatability) {
  return std::ranges::any_of(
      moves_by_column(moves, pairs.back(), repeatability),
      [&pairs](const PairedMoves& column) { return calls_for_next(column, pairs.size() - 1); });
}

std::vector<NoiseResponse> responses_to(const Envelope& pair, const Envelope& reseeded,
                                        const OutputMoves& moves) {
  std::vector<NoiseResponse> responses;
  responses.reserve(moves.size());
  for (std::size_t i = 0; i < moves.size(); ++i)
    responses.push_back(std::max(response_to(pair, moves, i), response_to(reseeded, moves, i)));
  const auto count = [&responses](NoiseResponse kind) {
    return std::ranges::count(responses, kind);
  };
  // Among many such numbers, a few get too little noise by chance to show their side.
  if (count(NoiseResponse::to_one_side) > count(NoiseResponse::grows))
    std::ranges::replace_if(
        responses, [](NoiseResponse response) { return response < NoiseResponse::grows; },
        NoiseResponse::to_one_side);
  return responses;
}

bool may_hide_step(double tolerance, const OutputMoves& moves, std::span<const Envelope> pairs,
                   Repeatability repeatability) {
  return std::ranges::any_of(pairs, [&](const Envelope& pair) {
    for (std::size_t i = 0; i < moves.size(); ++i) {
      if (moves.role(i, repeatability) == NumberRole::judged &&
          (pair.lacks(i) || moves.relative(i, pair.largest(i)) > tolerance))
        return true;
    }
    return std::ranges::any_of(
        moves_by_column(moves, pair, repeatability),
        [](const PairedMoves& column) { return column.even > std::max(column.odd, column.usual); });
  });
}

std::vector<SharedError> shared_errors(const OutputMoves& moves, std::span<const Envelope> pairs,
                                       const Envelope& reseeded, Repeatability repeatability) {
  ColumnsOfPairs sizes;
  for (const Envelope& pair : pairs) sizes.push_back(moves_by_column(moves, pair, repeatability));
  std::vector<ColumnSigns> columns;
  columns.reserve(moves.columns());
  for (std::size_t column = 0; column < moves.columns(); ++column) {
    const std::size_t first = first_to_level_off(sizes, column);
    columns.push_back(
        {first, lacks_pair(sizes, column), first != sizes.size() || reaches_limit(sizes, column)});
  }
  std::vector<SharedError> errors;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const auto [first, is_unchecked, has_limit] = columns[moves.column_of(i)];
    SharedError error{.norm_of_errors = std::max(norm_of_errors_in(pairs[0], moves, i),
                                                 norm_of_errors_in(reseeded, moves, i)),
                      .is_unchecked = is_unchecked && moves.has_finite_size(i),
                      .has_limit = has_limit};
    for (std::size_t p = first; p < pairs.size(); ++p) {
      if (!is_telling(moves, pairs[p], i, repeatability)) continue;
      if (p == first) error.estimate = pairs[p].centre(i);
      error.bound = std::max(error.bound, pairs[p].centre(i));
    }
    if (error == SharedError{}) continue;
    errors.resize(moves.size());
    errors[i] = error;
  }
  return errors;
}

}  // namespace clprec
