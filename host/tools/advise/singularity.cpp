#include "host/tools/advise/singularity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

bool is_division(const Node& node) { return node.kind == Node::Kind::call && node.word == "/"; }

/// The exact value of one node.
ExactValue value_at(const Formula& formula, std::size_t node, std::span<const double> inputs) {
  return ExactFormula(ending_at(formula, node)).at(inputs).result;
}

std::string part_text(const Formula& formula, std::size_t place, bool is_zero_by_zero) {
  const Node& node = formula.nodes[place];
  return fmt::format("'{}' {}", formula.text_of(node),
                     is_zero_by_zero     ? "is 0/0"
                     : is_division(node) ? "divides by zero"
                                         : "is undefined");
}

bool is_zero_by_zero(const Formula& formula, std::size_t place, std::span<const double> inputs) {
  const Node& node = formula.nodes[place];
  return is_division(node) && value_at(formula, node.operands[0], inputs).hi == 0;
}

/// `inputs` with one of them scaled by 1 - step and by 1 + step, for each in turn.
std::vector<std::array<std::vector<double>, 2>> neighbours_of(std::span<const double> inputs,
                                                              double step) {
  std::vector<std::array<std::vector<double>, 2>> pairs;
  for (std::size_t v = 0; v < inputs.size(); ++v) {
    auto& pair = pairs.emplace_back();
    for (const std::size_t side : {0, 1}) {
      pair.at(side).assign(inputs.begin(), inputs.end());
      pair.at(side)[v] *= side == 0 ? 1 - step : 1 + step;
    }
  }
  return pairs;
}

/// A division whose divisor is zero on the device, and truly has a root within an ulp of the
/// inputs. Such a root need not be a value of any type.
std::optional<std::size_t> division_near_root(const FormulaContext& setting,
                                              std::span<const double> inputs,
                                              std::span<const double> computed) {
  const Formula& formula = setting.formula;
  const std::vector<Part> parts = ExactFormula(formula).parts_at(inputs);
  for (std::size_t p = 0; p < formula.nodes.size(); ++p) {
    const Node& node = formula.nodes[p];
    if (!is_division(node) || !parts[p].is_used || computed[node.operands[1]] != 0) continue;
    for (const auto& [below, above] : neighbours_of(inputs, pow2(1 - setting.type.precision))) {
      if (value_at(formula, node.operands[1], below).hi *
              value_at(formula, node.operands[1], above).hi <
          0)
        return p;
    }
  }
  return std::nullopt;
}

/// Whether the formula seems to have a limit here: 8 to 16 ulps away in each variable, its value is
/// within 10% of that at `inputs`.
bool has_limit(const Formula& formula, std::span<const double> inputs, const Format& type) {
  ExactFormula exact(formula);
  const ExactValue here = exact.at(inputs).result;
  for (const auto& pair : neighbours_of(inputs, pow2(4 - type.precision))) {
    for (const std::vector<double>& point : pair) {
      const ExactValue there = exact.at(point).result;
      if (!there.is_settled() || here.relative_error(there.value()) > 0.1) return false;
    }
  }
  return true;
}

/// A root of the node, found by bisection between two samples at which its signs differ. Empty if
/// there are no such samples.
std::vector<double> root_of(const Formula& formula, std::size_t node, const Samples& samples) {
  const Formula part = ending_at(formula, node);
  ExactFormula exact(part);
  std::array<std::vector<double>, 2> ends;
  for (std::size_t i = 0;
       i < std::min<std::size_t>(samples.size(), 512) && (ends[0].empty() || ends[1].empty());
       ++i) {
    const double value = exact.at(samples.row(i)).result.hi;
    if (value != 0) ends.at(value > 0 ? 1 : 0).assign(samples.row(i).begin(), samples.row(i).end());
  }
  if (ends[0].empty() || ends[1].empty()) return {};
  return bisect(ends[1], ends[0], [&exact](std::span<const double> inputs) {
    return exact.at(inputs).result.hi > 0;
  })[1];
}

}  // namespace

std::vector<double> inputs_near_singularities(const Formula& formula, const Samples& samples,
                                              Sampler sampler) {
  constexpr int most_divisions = 16;
  std::vector<double> inputs;
  int divisions = 0;
  for (const Node& node : formula.nodes) {
    if (!is_division(node) || formula.nodes[node.operands[1]].kind == Node::Kind::literal ||
        ++divisions > most_divisions)
      continue;
    const std::vector<double> root = root_of(formula, node.operands[1], samples);
    if (!root.empty()) sampler.near(root, Sampler::within_float_roundoff, 16, inputs);
  }
  return inputs;
}

std::string inputs_text(const Formula& formula, std::span<const double> inputs,
                        const Format& type) {
  std::vector<std::string> words;
  for (std::size_t v = 0; v < inputs.size(); ++v)
    words.push_back(fmt::format("{} = {}", formula.variables[v],
                                to_decimal(Kind::real, type, type.encode(type.round(inputs[v])))));
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string undefined_part_text(const Formula& formula, std::span<const double> inputs) {
  const std::optional<std::size_t> place = ExactFormula(formula).undefined_part(inputs);
  return place ? part_text(formula, *place, is_zero_by_zero(formula, *place, inputs)) : "";
}

std::optional<MissCause> singularity_at(const FormulaContext& setting,
                                        std::span<const double> inputs,
                                        std::span<const double> computed) {
  const Formula& formula = setting.formula;
  std::vector<double> rounded;
  for (const double input : inputs) rounded.push_back(setting.type.round(input));
  std::optional<std::size_t> place = ExactFormula(formula).undefined_part(rounded);
  if (!place) place = division_near_root(setting, inputs, computed);
  if (!place) return std::nullopt;
  const Node& node = formula.nodes[*place];
  const bool is_indeterminate = is_division(node) && computed[node.operands[0]] == 0;
  const bool is_removable = is_indeterminate && has_limit(formula, inputs, setting.type);
  const std::string point = fmt::format("{} at {}", part_text(formula, *place, is_indeterminate),
                                        inputs_text(formula, inputs, setting.type));
  const double limit = ExactFormula(formula).at(inputs).result.value();
  return MissCause{
      .kind = MissKind::singularity,
      .operation = formula.text_of(node),
      .factor = std::nullopt,
      .text = point + ", and rounding moves nearby inputs onto that point",
      .cure = is_removable ? fmt::format("Give that point a branch of its own, with the formula's "
                                         "limit there, about {:.4g}.",
                                         limit)
                           : "Keep the inputs away from that point, or pass their offset from it.",
      .point = point};
}

}  // namespace clprec
