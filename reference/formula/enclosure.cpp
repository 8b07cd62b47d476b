#include "reference/formula/enclosure.hpp"

#include "reference/spec/exact_call.hpp"

namespace clprec {
namespace {

/// Functions are not evaluated beyond this exponent, where a sine would take MPFR seconds.
constexpr mpfr_exp_t largest_argument_exponent = 20000;

/// The most bits in a fraction's numerator and denominator together.
constexpr long most_fraction_bits = 16384;

/// Empty for a hex literal, which an interval holds exactly, and for a huge exponent.
std::optional<Fraction> fraction_of_literal(const std::string& word) {
  if (word.find_first_of("xX") != std::string::npos) return std::nullopt;
  const std::size_t letter = std::min(word.find_first_of("eE"), word.size());
  long exponent = letter == word.size() ? 0 : std::strtol(word.c_str() + letter + 1, nullptr, 10);
  if (exponent < -most_fraction_bits / 4 || exponent > most_fraction_bits / 4) return std::nullopt;
  std::string digits = word.substr(0, letter);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long>(digits.size() - point);
  }
  const std::string zeros(std::abs(exponent), '0');
  Fraction value;
  mpq_set_str(value.backend().data(),
              (exponent < 0 ? digits + "/1" + zeros : digits + zeros).c_str(), 10);
  mpq_canonicalize(value.backend().data());
  return value;
}

/// Empty if the interval holds both zero and other numbers.
std::optional<bool> truth_of(const Interval& value) {
  return !value.holds_zero() ? std::optional(true)
         : value.is_point()  ? std::optional(false)
                             : std::nullopt;
}

void set_truth(Interval& result, std::optional<bool> truth) {
  result.set(truth == true ? 1 : 0);
  if (!truth) result.state = Interval::State::unknown;
}

std::optional<bool> compare(const std::string& symbol, const Interval& a, const Interval& b) {
  if (symbol[0] == '>') return compare(symbol == ">" ? "<" : "<=", b, a);
  const auto either = [](bool yes, bool no) {
    return yes || no ? std::optional(yes) : std::nullopt;
  };
  if (symbol == "<") return either(a.hi < b.lo, a.lo >= b.hi);
  if (symbol == "<=") return either(a.hi <= b.lo, a.lo > b.hi);
  const bool equal = a.is_point() && b.is_point() && a.lo == b.lo;
  const bool apart = a.hi < b.lo || b.hi < a.lo;
  return symbol == "==" ? either(equal, apart) : either(apart, equal);
}

}  // namespace

Interval::Interval(mpfr_prec_t precision) {
  mpfr_set_prec(raw(lo), precision);
  mpfr_set_prec(raw(hi), precision);
  set(0);
}

void Interval::set(double value) {
  fraction.reset();
  state = std::isfinite(value) ? State::known : State::undefined;
  mpfr_set_d(raw(lo), value, MPFR_RNDN);
  mpfr_set_d(raw(hi), value, MPFR_RNDN);
}

void Interval::set(mpfr_srcptr low, mpfr_srcptr high) {
  fraction.reset();
  state = State::known;
  mpfr_set(raw(lo), low, MPFR_RNDD);
  mpfr_set(raw(hi), high, MPFR_RNDU);
}

void Interval::set(const Interval& other) {
  set(raw(other.lo), raw(other.hi));
  state = other.state;
  fraction = other.fraction;
}

void Interval::set(const Fraction& value) {
  const mpq_srcptr number = value.backend().data();
  state = State::known;
  mpfr_set_q(raw(lo), number, MPFR_RNDD);
  mpfr_set_q(raw(hi), number, MPFR_RNDU);
  const bool is_short =
      mpz_sizeinbase(mpq_numref(number), 2) + mpz_sizeinbase(mpq_denref(number), 2) <=
      most_fraction_bits;
  fraction = is_short ? std::optional(value) : std::nullopt;
}

std::optional<Fraction> Interval::as_fraction() const {
  if (fraction || !is_point() || (lo != 0 && std::abs(mpfr_get_exp(raw(lo))) > most_fraction_bits))
    return fraction;
  Fraction value;
  mpfr_get_q(value.backend().data(), raw(lo));
  return value;
}

ExactValue Interval::exact() const {
  if (state != State::known)
    return {state == State::undefined ? ExactValue::State::undefined
                                      : ExactValue::State::unsettled};
  Big width(0, 32);
  mpfr_sub(width.get(), raw(hi), raw(lo), MPFR_RNDU);
  if (is_point() || (!holds_zero() && mpfr_get_exp(width.get()) < mpfr_get_exp(raw(lo)) - 80))
    return to_exact_value(raw(lo));
  const bool is_tiny = holds_zero() && mpfr_get_exp(width.get()) < -1100;
  return {is_tiny ? ExactValue::State::near_zero : ExactValue::State::unsettled};
}

IntervalEvaluator::IntervalEvaluator(const Formula& formula, mpfr_prec_t precision)
    : formula_(formula),
      uses_fractions_(precision > 1000),
      done_(formula.nodes.size()),
      value_(0, precision),
      width_(0, 32),
      middles_{Big(0, precision), Big(0, precision)} {
  mpfr_set_emin(mpfr_get_emin_min());
  mpfr_set_emax(mpfr_get_emax_max());
  values_.reserve(formula.nodes.size());
  point_inputs_.reserve(formula.variables.size());
  for (std::size_t v = 0; v < formula.variables.size(); ++v) point_inputs_.emplace_back(precision);
  for (const Node& node : formula.nodes) {
    Interval& value = values_.emplace_back(precision);
    definitions_.push_back(node.definition
                               ? std::make_unique<IntervalEvaluator>(*node.definition, precision)
                               : nullptr);
    if (node.kind == Node::Kind::constant) apply(values_.size() - 1, {}, value);
    if (node.kind != Node::Kind::literal) continue;
    const int base = node.word.find_first_of("xX") == 1 ? 16 : 10;
    mpfr_strtofr(raw(value.lo), node.word.c_str(), nullptr, base, MPFR_RNDD);
    mpfr_strtofr(raw(value.hi), node.word.c_str(), nullptr, base, MPFR_RNDU);
    if (mpfr_number_p(raw(value.hi)) == 0) value.state = Interval::State::unknown;
    if (const auto exact = uses_fractions_ ? fraction_of_literal(node.word) : std::nullopt)
      value.set(*exact);
  }
}

const Interval& IntervalEvaluator::evaluate(std::span<const double> inputs) {
  std::array<const Interval*, most_variables> pointers{};
  for (std::size_t v = 0; v < inputs.size(); ++v) {
    point_inputs_[v].set(inputs[v]);
    pointers.at(v) = &point_inputs_[v];
  }
  return evaluate_on(pointers);
}

const Interval& IntervalEvaluator::evaluate_on(std::span<const Interval* const> inputs) {
  inputs_ = inputs;
  done_.assign(done_.size(), false);
  return at(formula_.result);
}

const Interval& IntervalEvaluator::at(std::size_t place) {
  const Node& node = formula_.nodes[place];
  Interval& result = values_[place];
  if (done_[place]) return result;
  done_[place] = true;
  if (node.kind == Node::Kind::variable) {
    result.set(*inputs_[node.variable]);
  } else if (node.kind == Node::Kind::choice || node.kind == Node::Kind::both ||
             node.kind == Node::Kind::either) {
    choose(node, result);
  } else if (!node.operands.empty()) {
    std::array<const Interval*, 3> operands{};
    for (std::size_t i = 0; i < node.operands.size(); ++i) operands.at(i) = &at(node.operands[i]);
    apply(place, std::span(operands).first(node.operands.size()), result);
  }
  return result;
}

/// Evaluates ?:, && or ||. As in C, an operand that the first one rules out is not evaluated, so it
/// may be undefined.
void IntervalEvaluator::choose(const Node& node, Interval& result) {
  const Interval& test = at(node.operands[0]);
  const std::optional<bool> truth =
      test.state == Interval::State::known ? truth_of(test) : std::nullopt;
  if (!truth) {
    result.state = std::max(test.state, Interval::State::unknown);
  } else if (node.kind != Node::Kind::choice && *truth == (node.kind == Node::Kind::either)) {
    set_truth(result, truth);
  } else {
    const Interval& chosen = at(node.operands[node.kind == Node::Kind::choice && !*truth ? 2 : 1]);
    node.kind == Node::Kind::choice ? result.set(chosen) : set_truth(result, truth_of(chosen));
    if (chosen.state != Interval::State::known) result.state = chosen.state;
  }
}

void IntervalEvaluator::apply(std::size_t place, std::span<const Interval* const> operands,
                              Interval& result) {
  const Node& node = formula_.nodes[place];
  result.fraction.reset();
  result.state = Interval::State::known;
  for (const Interval* operand : operands) result.state = std::max(result.state, operand->state);
  if (result.state != Interval::State::known) return;
  if (definitions_[place]) {
    result.set(definitions_[place]->evaluate_on(operands));
  } else if (uses_fractions_ && apply_to_fractions(node, operands, result)) {
    return;
  } else if (node.kind == Node::Kind::negate) {
    mpfr_neg(raw(result.lo), raw(operands[0]->hi), MPFR_RNDD);
    mpfr_neg(raw(result.hi), raw(operands[0]->lo), MPFR_RNDU);
  } else if (node.kind == Node::Kind::invert) {
    const std::optional<bool> truth = truth_of(*operands[0]);
    set_truth(result, truth ? std::optional(!*truth) : truth);
  } else if (node.kind == Node::Kind::compare) {
    set_truth(result, compare(node.word, *operands[0], *operands[1]));
  } else {
    call(*node.symbol.function, operands, result);
  }
}

/// Computes the node exactly in fractions, if its operands and operation allow it. Returns whether
/// it did.
bool IntervalEvaluator::apply_to_fractions(const Node& node,
                                           std::span<const Interval* const> operands,
                                           Interval& result) {
  const std::optional<Fraction> first = operands.front()->as_fraction();
  const std::optional<Fraction> last = operands.back()->as_fraction();
  if (!first || !last) return false;
  const Fraction& x = *first;
  const Fraction& y = *last;
  const mpfr_prec_t precision = mpfr_get_prec(raw(result.lo));
  std::array points{Interval(precision), Interval(precision)};
  const std::array<const Interval*, 2> pointers{points.data(), &points[1]};
  if (node.kind == Node::Kind::negate) {
    result.set(-x);
  } else if (node.kind == Node::Kind::compare) {
    points[0].set(x - y);
    set_truth(result, compare(node.word, points[0], points[1]));
  } else if (node.word == "+" || node.word == "-" || node.word == "*" ||
             (node.word == "/" && y != 0)) {
    result.set(node.word == "+"   ? x + y
               : node.word == "-" ? x - y
               : node.word == "*" ? x * y
                                  : x / y);
  } else if (node.symbol.scales) {
    const Fraction scale = Fraction(denominator(x)) * denominator(y);
    points[0].set(x * scale);
    points[1].set(y * scale);
    call(*node.symbol.function, std::span(pointers).first(operands.size()), result);
    const auto scaled =
        result.state == Interval::State::known ? result.as_fraction() : std::nullopt;
    if (scaled) result.set(*scaled / scale);
    return scaled.has_value();
  } else {
    return false;
  }
  return true;
}

/// The points of `operand` at which to evaluate a function. Empty if the interval is too wide or
/// too large for a few points to bound the function on it.
std::vector<mpfr_srcptr> IntervalEvaluator::points_in(std::size_t argument, const Interval& operand,
                                                      bool is_operator) {
  const mpfr_srcptr lo = raw(operand.lo);
  if (!is_operator && mpfr_regular_p(lo) != 0 && mpfr_get_exp(lo) > largest_argument_exponent)
    return {};
  if (operand.is_point()) return {lo};
  std::vector<mpfr_srcptr> points{lo, raw(operand.hi)};
  // Poles and corners are usually at zero.
  if (operand.holds_zero()) points.push_back(zero_.get());
  if (is_operator) return points;
  mpfr_sub(width_.get(), points[1], lo, MPFR_RNDU);
  if (mpfr_get_exp(width_.get()) >
      (operand.holds_zero() ? 0 : std::min<mpfr_exp_t>(mpfr_get_exp(lo), 0)) - 30)
    return {};
  const mpfr_ptr middle = middles_.at(argument).get();
  mpfr_add(middle, lo, points[1], MPFR_RNDN);
  mpfr_div_2ui(middle, middle, 1, MPFR_RNDN);
  points.push_back(middle);
  return points;
}

/// An operator has its extremes at the ends of its operands. Over so narrow an interval, any other
/// function is almost a parabola, or else jumps. Either way it strays from its values at the ends
/// and the middle by less than they differ, so the result is widened by that difference.
void IntervalEvaluator::call(const Function& function, std::span<const Interval* const> operands,
                             Interval& result) {
  const auto xs = points_in(0, *operands[0], function.is_operator);
  const auto ys = operands.size() > 1 ? points_in(1, *operands[1], function.is_operator)
                                      : std::vector<mpfr_srcptr>{zero_.get()};
  mpfr_set_inf(raw(result.lo), 1);
  mpfr_set_inf(raw(result.hi), -1);
  std::size_t undefined = 0;
  const Traits traits;
  for (const mpfr_srcptr x : xs) {
    for (const mpfr_srcptr y : ys) {
      const int ternary = function.outputs[0].exact(
          value_, {x,
                   y,
                   zero_.get(),
                   {mpfr_get_d(x, MPFR_RNDA), mpfr_get_d(y, MPFR_RNDA), 0, binary64, traits}});
      const mpfr_ptr value = value_.get();
      undefined += mpfr_number_p(value) == 0 ? 1 : 0;
      mpfr_min(raw(result.lo), raw(result.lo), value, MPFR_RNDD);
      mpfr_max(raw(result.hi), raw(result.hi), value, MPFR_RNDU);
      if (ternary == 0) continue;
      ternary < 0 ? mpfr_nextabove(value) : mpfr_nextbelow(value);
      mpfr_min(raw(result.lo), raw(result.lo), value, MPFR_RNDD);
      mpfr_max(raw(result.hi), raw(result.hi), value, MPFR_RNDU);
    }
  }
  const std::size_t count = xs.size() * ys.size();
  if (!function.is_operator && count > 1) {
    mpfr_sub(width_.get(), raw(result.hi), raw(result.lo), MPFR_RNDU);
    mpfr_sub(raw(result.lo), raw(result.lo), width_.get(), MPFR_RNDD);
    mpfr_add(raw(result.hi), raw(result.hi), width_.get(), MPFR_RNDU);
  }
  const bool is_finite = mpfr_number_p(raw(result.lo)) != 0 && mpfr_number_p(raw(result.hi)) != 0;
  result.state = count != 0 && undefined == count ? Interval::State::undefined
                 : undefined == 0 && is_finite    ? Interval::State::known
                                                  : Interval::State::unknown;
}

}  // namespace clprec
