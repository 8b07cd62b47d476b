#include "host/tools/digits/discrete_numbers.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace clprec {
namespace {

/// Any float from here on is whole.
const double most_counted = pow2(binary32.precision - 1);

/// Any result is whole if it is printed without a fraction.
bool is_counted(const OutputMoves& moves, std::size_t i) {
  return moves.is_whole_in(moves.random, i) && moves.unit(i) < 1 &&
         std::abs(moves.plain.values[i]) + moves.random.largest(i) < most_counted;
}

/// The denominator of the first continued fraction that is within `slack` of x. Zero if that is
/// over `most`.
std::uint64_t denominator_of(double x, double slack, double most) {
  double earlier = 0;
  double denominator = 1;
  double rest = x;
  while (denominator <= most) {
    if (std::abs(std::remainder(x * denominator, 1)) <= slack * denominator)
      return static_cast<std::uint64_t>(denominator);
    rest = 1 / (rest - std::floor(rest));
    earlier = std::exchange(denominator, std::floor(rest) * denominator + earlier);
  }
  return 0;
}

/// Whether the number moves between fractions of one total, as a rate or a percentile does. A power
/// of two is no such total, since a cancellation leaves those fractions too.
bool is_share(const OutputMoves& moves, std::size_t i) {
  const double plain = moves.plain.values[i];
  const auto [down, up] = moves.random.extremes(i);
  const std::array values{plain, plain + down, plain + up};
  const bool are_floats =
      std::ranges::all_of(values, [](double x) { return binary32.round(x) == x; });
  // The host has rounded each value a few times.
  const double slack =
      moves.unit(i) / 2 + (std::abs(plain) + moves.random.largest(i)) *
                              pow2(2 - (are_floats ? binary32 : binary64).precision);
  if (!(moves.random.largest(i) > 2 * slack)) return false;
  // Any number is that near to a fraction with a larger denominator.
  const double most = std::min(1 / std::sqrt(2 * slack), most_counted);
  std::uint64_t total = 1;
  for (const double value : values) {
    total = std::lcm(total, denominator_of(value, slack, most));
    if (total == 0 || static_cast<double>(total) > most) return false;
  }
  return !std::has_single_bit(total);
}

/// Marks each group whose numbers the random runs only put in another order, as they do ranks. They
/// then keep both its sum and its sum of squares.
void mark_reordered(const OutputMoves& moves, std::size_t groups,
                    const std::function<std::size_t(std::size_t)>& group_of,
                    std::vector<bool>& is_reordered) {
  struct Change {
    double net = 0;
    double size = 0;

    void add(double part, double its_size) {
      net += part;
      size += its_size;
    }
    /// Apart from the roundings of these sums.
    bool is_none() const { return std::abs(net) <= 0x1p-40 * size; }
  };
  std::vector<Change> of_sum(groups);
  std::vector<Change> of_squares(groups);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const double mean = moves.random.mean(i);
    const double typical = moves.random.typical(i);
    const double value = moves.plain.values[i];
    if (!std::isfinite(value + typical)) continue;
    of_sum[group_of(i)].add(mean, typical);
    of_squares[group_of(i)].add(2 * value * mean + typical * typical,
                                (std::abs(value) + typical) * typical);
  }
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (of_sum[group_of(i)].is_none() && of_squares[group_of(i)].is_none()) is_reordered[i] = true;
  }
}

}  // namespace

DiscreteNumbers::DiscreteNumbers(const OutputMoves& moves)
    : moves_(&moves), is_reordered_(moves.size()) {
  const OutputReading& plain = moves.plain;
  mark_reordered(
      moves, moves.columns(), [&](std::size_t i) { return moves.column_of(i); }, is_reordered_);
  mark_reordered(
      moves, plain.array ? 1 : plain.lines.size(),
      [&](std::size_t i) -> std::size_t { return plain.array ? 0 : plain.numbers[i].line; },
      is_reordered_);
}

bool DiscreteNumbers::contains(std::size_t i) const {
  return is_reordered_[i] || is_counted(*moves_, i) || is_share(*moves_, i);
}

}  // namespace clprec
