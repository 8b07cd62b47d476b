#include "reference/formula/exact_formula.hpp"

#include "reference/formula/enclosure.hpp"

namespace clprec {
namespace {

/// The type for derivatives. It is wide, since their terms can cancel as the formula's do.
using Wide = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<100>,
                                           boost::multiprecision::et_off>;

Wide wide(mpfr_srcptr number) {
  Wide result;
  mpfr_set(raw(result), number, MPFR_RNDN);
  return result;
}

}  // namespace

struct ExactFormula::Precisions {
  const Formula& formula;
  std::array<std::optional<IntervalEvaluator>, formula_precisions.size()> rungs{};
  /// The index in `formula_precisions` of the last evaluation.
  std::size_t rung = 0;

  IntervalEvaluator& at(std::size_t place) {
    if (!rungs.at(place)) rungs.at(place).emplace(formula, formula_precisions.at(place));
    return *rungs.at(place);
  }

  /// The derivative of a node by one operand, from a step of 2^-140 of that operand.
  Wide slope(std::size_t place, std::size_t operand) {
    const Node& node = formula.nodes[place];
    const std::size_t finer = std::max<std::size_t>(rung, 1);
    std::vector<Interval> points;
    points.reserve(node.operands.size());
    std::vector<const Interval*> pointers;
    for (const std::size_t source : node.operands) {
      const mpfr_srcptr value = raw(at(rung).value_of(source)->lo);
      points.emplace_back(formula_precisions.at(finer)).set(value, value);
      pointers.push_back(&points.back());
    }
    Interval before(formula_precisions.at(finer));
    Interval after(formula_precisions.at(finer));
    at(finer).apply(place, pointers, before);
    Interval& moved = points[operand];
    const Wide step = ldexp(moved.lo == 0 ? Wide(1) : wide(raw(moved.lo)), -140);
    mpfr_add(raw(moved.lo), raw(moved.lo), raw(step), MPFR_RNDN);
    moved.set(raw(moved.lo), raw(moved.lo));
    at(finer).apply(place, pointers, after);
    if (before.state != Interval::State::known || after.state != Interval::State::known) return 0;
    Wide change;
    mpfr_sub(raw(change), raw(after.lo), raw(before.lo), MPFR_RNDN);
    return change / step;
  }
};

ExactFormula::ExactFormula(const Formula& formula) : precisions_(new Precisions{formula}) {}
ExactFormula::~ExactFormula() = default;

FormulaTruth ExactFormula::at(std::span<const double> inputs) {
  FormulaTruth truth;
  for (std::size_t rung = 0; rung < formula_precisions.size() && !truth.result.is_settled() &&
                             truth.result.state != ExactValue::State::undefined;
       ++rung)
    truth.result = precisions_->at(precisions_->rung = rung).evaluate(inputs).exact();
  for (std::size_t node = 0; node < precisions_->formula.nodes.size(); ++node) {
    const Interval* value = precisions_->at(precisions_->rung).value_of(node);
    if (value == nullptr || value->state != Interval::State::known || value->holds_zero()) continue;
    const auto exponent =
        static_cast<int>(std::clamp(mpfr_get_exp(raw(value->lo)) - 1, -1000000L, 1000000L));
    truth.largest = std::max(truth.largest, exponent);
    truth.smallest = std::min(truth.smallest, exponent);
  }
  return truth;
}

std::optional<std::size_t> ExactFormula::undefined_part(std::span<const double> inputs) {
  if (at(inputs).result.state != ExactValue::State::undefined) return std::nullopt;
  const std::vector<Node>& nodes = precisions_->formula.nodes;
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    const Interval* value = precisions_->at(precisions_->rung).value_of(place);
    if (value != nullptr && value->state == Interval::State::undefined)
      return nodes[place].kind == Node::Kind::variable ? std::nullopt : std::optional(place);
  }
  return std::nullopt;
}

/// The derivatives go from the result back to the inputs, by the chain rule.
std::vector<Part> ExactFormula::parts_at(std::span<const double> inputs) {
  const Formula& formula = precisions_->formula;
  std::vector<Part> parts(formula.nodes.size());
  const ExactValue result = at(inputs).result;
  if (result.state > ExactValue::State::near_zero) return parts;
  const IntervalEvaluator& values = precisions_->at(precisions_->rung);
  std::vector<Wide> slopes(parts.size());
  slopes[formula.result] =
      result.hi == 0 ? Wide(1) : 1 / wide(raw(values.value_of(formula.result)->lo));
  for (std::size_t place = parts.size(); place-- > 0;) {
    const Interval* value = values.value_of(place);
    if (value == nullptr) continue;
    const Node& node = formula.nodes[place];
    parts[place] = {true,
                    value->holds_zero() ? ExactValue{ExactValue::State::settled}
                                        : to_exact_value(raw(value->lo)),
                    mpfr_get_d(raw(Wide(abs(slopes[place] * wide(raw(value->lo))))), MPFR_RNDN)};
    if (node.kind == Node::Kind::choice) {
      slopes[node.operands[values.value_of(node.operands[0])->holds_zero() ? 2 : 1]] +=
          slopes[place];
    } else if (!node.is_logical()) {
      for (std::size_t i = 0; i < node.operands.size(); ++i) {
        if (node.kind == Node::Kind::call && is_integral(node.symbol.function->arguments[i]))
          continue;
        slopes[node.operands[i]] += slopes[place] * precisions_->slope(place, i);
      }
    }
  }
  return parts;
}

ExactValue ExactFormula::operation(std::size_t node, std::span<const double> operands) {
  constexpr std::size_t rung = 1;
  std::vector<Interval> points;
  points.reserve(operands.size());
  std::vector<const Interval*> pointers;
  for (const double operand : operands) {
    points.emplace_back(formula_precisions[rung]).set(operand);
    pointers.push_back(&points.back());
  }
  Interval result(formula_precisions[rung]);
  precisions_->at(rung).apply(node, pointers, result);
  return result.exact();
}

}  // namespace clprec
