#include "host/tools/advise/jumps.hpp"

#include <algorithm>
#include <utility>

namespace clprec {
namespace {

/// Gives each interval between the jumps of one node its own value, so that a jump between two
/// inputs can be detected.
class Stretches {
 public:
  Stretches(const Formula& formula, std::size_t node)
      : formulas_{ending_at(formula, node),
                  ending_at(formula, formula.nodes[node].operands.front()),
                  ending_at(formula, formula.nodes[node].operands.back())},
        exact_{ExactFormula(formulas_[0]), ExactFormula(formulas_[1]), ExactFormula(formulas_[2])},
        is_remainder_(formula.nodes[node].symbol.scales) {}

  /// The node's value or, for a remainder, its whole quotient. Empty if there is no exact value.
  std::optional<double> at(std::span<const double> inputs) {
    const ExactValue value = exact_[0].at(inputs).result;
    if (!value.is_known()) return std::nullopt;
    if (!is_remainder_) return value.value();
    return std::round((exact_[1].at(inputs).result.value() - value.value()) /
                      exact_[2].at(inputs).result.value());
  }

 private:
  /// The formula cut off at the node, at its first operand and at its last.
  std::array<Formula, 3> formulas_;
  std::array<ExactFormula, 3> exact_;
  bool is_remainder_;
};

}  // namespace

Jumps find_jumps(const Formula& formula, const Samples& samples, Sampler sampler) {
  const auto can_jump = [](const Node& node) {
    return node.kind == Node::Kind::compare || node.symbol.jumps;
  };
  // These bound the time: each bisection evaluates the formula up to 100 times.
  const std::ptrdiff_t parts = std::count_if(formula.nodes.begin(), formula.nodes.end(), can_jump);
  const std::ptrdiff_t most_found =
      std::max<std::ptrdiff_t>(64 / std::max<std::ptrdiff_t>(parts, 1), 2);
  const std::size_t most_tried = std::min<std::size_t>(samples.size(), 128 * most_found);
  Jumps jumps;
  for (std::size_t node = 0; node < formula.nodes.size(); ++node) {
    if (!can_jump(formula.nodes[node])) continue;
    Stretches stretches(formula, node);
    std::ptrdiff_t found = 0;
    std::optional<double> last = stretches.at(samples.row(0));
    for (std::size_t i = 1; i < most_tried && found < most_found; ++i) {
      const std::optional<double> before = std::exchange(last, stretches.at(samples.row(i)));
      if (!before || !last || before == last) continue;
      ++found;
      for (const std::vector<double>& side :
           bisect(samples.row(i - 1), samples.row(i),
                  [&](std::span<const double> inputs) { return stretches.at(inputs) == before; })) {
        jumps.inputs.append_range(side);
        sampler.near(side, Sampler::within_float_roundoff, 4, jumps.inputs);
      }
    }
    if (found == 0) jumps.untried.push_back(formula.text_of(formula.nodes[node]));
  }
  return jumps;
}

}  // namespace clprec
