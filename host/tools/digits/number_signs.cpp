#include "host/tools/digits/number_signs.hpp"

#include <algorithm>

namespace clprec {
namespace {

/// A run that draws afresh is one more sample, unless it moves a number this many times as far as
/// all others.
constexpr double sure_stall = 4;
/// A rounding absorbs the move of an earlier one only if its steps are at least twice as long. The
/// earlier loss is at most half of its own step, and so at most this part of the later step.
constexpr double most_hidden_part = 0.25;

class SignFinder {
 public:
  SignFinder(const OutputMoves& moves, Repeatability repeatability, std::optional<double> tolerance)
      : moves_(moves),
        plain_(moves.plain),
        repeatability_(repeatability),
        tolerance_(tolerance),
        columns_(moves.columns()),
        signs_{std::vector<DigitMark>(plain_.numbers.size()), std::vector<double>(moves.size())} {
    for (std::size_t i = 0; i < moves.size(); ++i) {
      Column& column = columns_[moves.column_of(i)];
      ++column.size;
      column.grows = column.grows || moves.response(i) == NoiseResponse::grows;
    }
  }

  NumberSigns run() {
    for (std::size_t i = 0; i < moves_.size(); ++i) take_number(i);
    if (moves_.miss_evidence == MissEvidence::confirmed) signs_.misses = true;
    if (signs_.stalled.error <= std::max(tolerance_.value_or(0), sure_stall * usual_bound_))
      signs_.stalled = {};
    return std::move(signs_);
  }

 private:
  struct Column {
    std::size_t size = 0;
    /// Whether far larger noise moves some number of it in proportion.
    bool grows = false;
  };

  void mark(std::size_t i, DigitMark kind) {
    if (!signs_.marks.empty()) signs_.marks[i] = kind;
  }

  void take_number(std::size_t i) {
    if (const NumberRole role = moves_.role(i, repeatability_); role != NumberRole::judged) {
      (role == NumberRole::set_aside ? signs_.set_aside : signs_.maybe_times).add(i);
      return mark(i, DigitMark::set_aside);
    }
    ++signs_.judged;
    const double move = moves_.largest_move(i);
    const double unit = moves_.unit(i);
    const double typical = std::max(moves_.random.typical(i), moves_.repeated.typical(i));
    const bool may_stall = move > sure_stall * moves_.usual_move(i) + unit;
    signs_.errors[i] = moves_.relative(i, may_stall ? move : typical);
    usual_bound_ = std::max(usual_bound_, moves_.relative(i, moves_.usual_move(i)));
    signs_.largest_move = std::max(signs_.largest_move, moves_.relative(i, move));
    if (!std::isfinite(plain_.values[i])) signs_.nonfinite.add(i);
    if (move != 0) mark(i, DigitMark::doubtful);
    if (move != 0 && !plain_.array && is_count(plain_.numbers[i].printed) && unit == 0 &&
        std::isfinite(move))
      signs_.counts.add(i);
    if (may_stall) signs_.stalled.add(i, signs_.errors[i]);
    take_shared_error(i);
    take_hidden_loss(i);
    take_unseen_error(i);
    if (is_unchecked(i)) signs_.unchecked.add(i);
    if (tolerance_) compare_with(*tolerance_, i);
  }

  void compare_with(double tolerance, std::size_t i) {
    const double move = moves_.largest_move(i);
    const double unit = moves_.unit(i);
    const bool is_too_short = moves_.relative(i, unit) > tolerance;
    // Two plain runs may be so far apart that one of them misses.
    if (moves_.relative(i, moves_.repeated.largest(i) - unit) > 2 * tolerance ||
        (!std::isfinite(plain_.values[i]) && moves_.random.smallest(i) == infinity)) {
      signs_.misses = true;
    } else if (moves_.is_moved_beyond(i, tolerance)) {
      (moves_.may_be_exact(i) ? signs_.maybe_exact : signs_.moved_beyond).add(i);
    } else if (moves_.may_be_at_limit(i) && !is_too_short) {
      signs_.maybe_at_limit.add(i);
      mark(i, DigitMark::doubtful);
    } else if (is_constant(i) && !(is_too_short && moves_.shaken.lacks(i))) {
      signs_.constants.add(i);
    } else if (is_too_short) {
      signs_.too_short.add(i);
      if (move == 0) mark(i, DigitMark::too_few_digits);
    } else if (moves_.relative(i, move + unit) > tolerance) {
      signs_.is_near = true;
    }
  }

  bool is_constant(std::size_t i) const {
    return moves_.shaken.runs != 0 && moves_.is_unmoved(i) && moves_.shaken.largest(i) == 0;
  }

  /// A small loss moves its result in few runs, and a later rounding may absorb each such move. A
  /// jump can make that loss worth the whole move, which a verdict must allow for.
  void take_hidden_loss(std::size_t i) {
    const bool may_jump = tolerance_ && moves_.response(i) != NoiseResponse::grows;
    const double part = may_jump ? 1 : most_hidden_part;
    const double most = part * moves_.exaggerated.largest(i);
    if (most > moves_.largest_move(i) + moves_.unit(i))
      signs_.hidden.add(i, moves_.relative(i, most));
  }

  /// Looks for signs of an error beyond the tolerance in a number whose moves are within it.
  void take_unseen_error(std::size_t i) {
    const double allowed = tolerance_.value_or(0);
    if (moves_.relative(i, moves_.largest_move(i)) > allowed) return;
    const double size = moves_.relative(i, std::abs(plain_.values[i]));
    if (moves_.relative(i, moves_.shared_error(i).norm_of_errors) > allowed) {
      signs_.norms_of_errors.add(i);
    } else if (size != 0 && size >= std::min(allowed, 1.0) && may_count_roundings(i)) {
      signs_.counts_of_roundings.add(i);
    }
    if (moves_.is_moved_by_double(i, allowed)) {
      signs_.moved_by_double.add(i);
      mark(i, DigitMark::doubtful);
    }
  }

  /// A count or a rate of the results that differ from a reference can be near its maximum in every
  /// run, and zero without rounding. In a long column, a move by one is a result that crosses an
  /// edge.
  bool may_count_roundings(std::size_t i) const {
    const Column& column = columns_[moves_.column_of(i)];
    const bool moves_by_steps = moves_.is_whole_in(moves_.random, i) &&
                                moves_.random.largest(i) > (column.size < least_column ? 0 : 1);
    const bool has_limit = moves_.shared_error(i).has_limit;
    // The share of results above a reference is near a half with noise of any size.
    const bool ignores_noise = column.size < least_column &&
                               moves_.response(i) == NoiseResponse::levels_off &&
                               moves_.random.largest(i) > moves_.print_noise(i);
    if (!column.grows)
      return !moves_.responses.empty() && (moves_by_steps || ignores_noise || has_limit);
    return has_limit && is_out_of_proportion(moves_.response(i));
  }

  /// Whether the runs with far larger noise lack a number of which they could tell something.
  bool is_unchecked(std::size_t i) const {
    return moves_.has_finite_size(i) &&
           (moves_.response(i) == NoiseResponse::unknown || moves_.shared_error(i).is_unchecked);
  }

  void take_shared_error(std::size_t i) {
    const SharedError shared = moves_.shared_error(i);
    if (shared.bound <= moves_.largest_move(i) + moves_.unit(i)) return;
    signs_.errors[i] =
        std::max(signs_.errors[i], std::min(moves_.relative(i, shared.estimate), 1.0));
    mark(i, DigitMark::doubtful);
    signs_.shared.add(i, moves_.relative(i, shared.bound + moves_.unit(i)));
  }

  const OutputMoves& moves_;
  const OutputReading& plain_;
  Repeatability repeatability_;
  std::optional<double> tolerance_;
  std::vector<Column> columns_;
  NumberSigns signs_;
  /// The largest relative move where equal values round alike.
  double usual_bound_ = 0;
};

}  // namespace

NumberSigns signs_of(const OutputMoves& moves, Repeatability repeatability,
                     std::optional<double> tolerance) {
  return SignFinder(moves, repeatability, tolerance).run();
}

}  // namespace clprec
