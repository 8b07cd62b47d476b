// Intervals that hold the value of each part of a formula.
#pragma once

#include <boost/multiprecision/mpfr.hpp>
#include <optional>
#include <span>

#include "reference/formula/exact_value.hpp"
#include "reference/formula/formula.hpp"
#include "reference/numbers/big.hpp"

namespace clprec {

/// Its precision is set in bits through MPFR, which also has the directed roundings.
using Real = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<0>,
                                           boost::multiprecision::et_off>;

using Fraction = boost::multiprecision::number<boost::multiprecision::gmp_rational,
                                               boost::multiprecision::et_off>;

inline mpfr_ptr raw(auto& number) { return number.backend().data(); }
inline mpfr_srcptr raw(const auto& number) { return number.backend().data(); }

struct Interval {
  /// An `unknown` value may become known at a higher precision.
  enum class State : std::uint8_t { known, unknown, undefined };

  explicit Interval(mpfr_prec_t precision);

  void set(double value);
  void set(mpfr_srcptr low, mpfr_srcptr high);
  void set(const Interval& other);
  /// Keeps `value` too, unless it has very many digits.
  void set(const Fraction& value);
  /// Empty unless the value is known to be a fraction of moderate size.
  std::optional<Fraction> as_fraction() const;
  bool is_point() const { return lo == hi; }
  bool holds_zero() const { return lo.sign() <= 0 && hi.sign() >= 0; }
  ExactValue exact() const;

  State state = State::known;
  Real lo;
  Real hi;
  /// The exact value as a fraction, where that is known. An interval alone could never show that
  /// 120 * (500 / 480) is a whole number.
  std::optional<Fraction> fraction;
};

/// Evaluates one formula at one precision, for one thread.
class IntervalEvaluator {
 public:
  IntervalEvaluator(const Formula& formula, mpfr_prec_t precision);

  const Interval& evaluate(std::span<const double> inputs);

  /// Null if the last evaluation did not need this node.
  const Interval* value_of(std::size_t node) const {
    return done_[node] ? &values_[node] : nullptr;
  }

  /// Applies the operation of the node `place` to the given operands. It must not be a choice,
  /// `both` or `either`.
  void apply(std::size_t place, std::span<const Interval* const> operands, Interval& result);

 private:
  const Interval& evaluate_on(std::span<const Interval* const> inputs);
  const Interval& at(std::size_t place);
  void choose(const Node& node, Interval& result);
  bool apply_to_fractions(const Node& node, std::span<const Interval* const> operands,
                          Interval& result);
  void call(const Function& function, std::span<const Interval* const> operands, Interval& result);
  std::vector<mpfr_srcptr> points_in(std::size_t argument, const Interval& operand,
                                     bool is_operator);

  const Formula& formula_;
  /// Fractions are slow, so only the high precisions, which few inputs need, use them.
  bool uses_fractions_;
  std::vector<Interval> values_;
  std::vector<bool> done_;
  std::vector<std::unique_ptr<IntervalEvaluator>> definitions_;
  std::span<const Interval* const> inputs_;
  std::vector<Interval> point_inputs_;
  Big value_, width_, zero_;
  std::array<Big, 2> middles_;
};

}  // namespace clprec
