#include "reference/spec/verdict.hpp"

#include "reference/spec/exact.hpp"

namespace clprec {
namespace {

using Class = Position::Class;
using Form = Bound::Form;

constexpr Verdict undecided{Finding::none, false};

constexpr Verdict immeasurable(Finding finding) { return {finding, true, infinity, infinity}; }

/// Judges the outputs of one call, with its arguments as they stand.
class CallJudge {
 public:
  CallJudge(const Rules& rules, const Arguments& arguments)
      : rules_(rules), call_(rules.call(arguments)), bound_(rules.bound_at(call_)) {}

  /// With `flush_results`, a zero in place of a subnormal has no error.
  Verdict all_outputs(const Results& got, const Truth& truth, bool flush_results) {
    if (!in_domain(truth[0])) return {Finding::outside_domain, certain_};
    Verdict all;
    for (std::size_t i = 0; i < rules_.function.outputs.size(); ++i) {
      const Output& output = rules_.function.outputs[i];
      if (output.own_bound != nullptr && rules_.bound.at != nullptr) {
        bound_ = output.own_bound(call_);
        if (bound_.form == Form::absent) continue;
      }
      if (truth[i].kind == Class::unknown) return undecided;
      if (flush_results && output.kind == Kind::real && got[i] == 0 && may_flush(truth[i]))
        continue;
      const Verdict one = one_output(output, got[i], truth[i]);
      all.finding = std::max(all.finding, one.finding);
      all.least_error = std::max(all.least_error, one.least_error);
      all.most_error = std::max(all.most_error, one.most_error);
    }
    if (is_violation(all.finding) && bound_.derivation != nullptr &&
        bound_.derivation(call_).holds(got[0]))
      all.finding = Finding::gross_error;
    const auto waives = rules_.function.waives;
    if (is_reported(all.finding) && waives != nullptr && waives(call_, got))
      return {Finding::outside_domain, certain_};
    all.certain = certain_;
    return all;
  }

 private:
  template <class T>
  T sure(const std::optional<T>& answer) {
    certain_ = certain_ && answer.has_value();
    return answer.value_or(T{});
  }

  bool bounded() const { return bound_.form != Form::none; }

  /// The largest allowed error, in ulps of r.
  double tolerance(const Position& r) const {
    if (bound_.form == Form::absolute) return scaled(bound_.absolute, -r.ulp_exponent);
    return bounded() ? bound_.ulps : rules_.gross_error();
  }

  bool in_domain(const Position& r) {
    if (bound_.form == Form::absent) return false;
    if (!rules_.finite_only || r.kind == Class::unknown) return true;
    return r.kind == Class::finite &&
           !reaches(r, rules_.rounding == Rounding::nearest_even ? -0.5 : 0);
  }

  /// Whether |r| >= 2^(emax+1) + `ulps`.
  bool reaches(const Position& r, double ulps) {
    return r.ulp_exponent == rules_.format.greatest_ulp_exponent() &&
           sure(r.compare_offset(pow2(rules_.format.precision) - r.whole + ulps)) >= 0;
  }

  /// A prescribed value that the format cannot hold, such as atan(inf), gets the usual bound.
  bool prescribed(const Position& r) {
    const Predicate listed = rules_.function.prescribed;
    if (listed == nullptr || rules_.relaxed || !listed(call_)) return false;
    return r.kind == Class::infinite || sure(r.compare_offset(0)) == 0;
  }

  /// 7.5.3: zero may stand for any allowed value that is subnormal before rounding.
  bool may_flush(const Position& r) {
    if (r.kind != Class::finite || r.is_zero() ||
        r.ulp_exponent != rules_.format.least_ulp_exponent()) {
      return false;
    }
    const double reach = prescribed(r) ? 0 : tolerance(r);
    return sure(r.compare_offset((pow2(rules_.format.precision - 1) - r.whole) + reach)) < 0;
  }

  Verdict one_output(const Output& output, double got, const Position& r) {
    double wanted = 0;
    Verdict verdict;
    if (is_integral(output.kind)) {
      wanted = sure(r.rounded(binary64, Rounding::nearest_even));
      // Beside a real output, a wrong integer leaves that output's error on record.
      const bool alone = rules_.function.outputs.size() == 1;
      const Finding wrong = rules_.relaxed ? fault(Finding::integer) : Finding::integer;
      if (got != wanted) verdict = alone ? immeasurable(wrong) : Verdict{wrong};
    } else {
      verdict = real_output(got, r);
      if (output.is_constant && verdict.most_error != 0 && !rules_.relaxed)
        verdict.finding = std::max(verdict.finding, Finding::prescribed);
    }
    if (!is_reported(verdict.finding) || output.alternative == nullptr) return verdict;
    const auto instead = output.alternative(call_, got, wanted);
    if (!instead) return verdict;
    if (is_violation(*instead)) {
      verdict.finding = *instead;
      return verdict;
    }
    // Another spelling of the same answer has no error. Another way to round keeps its error.
    if (is_integral(output.kind) || r.kind == Class::infinite ||
        is_truncated_overflow(got, r, rules_.traits.rounding))
      return {*instead};
    verdict.finding = *instead;
    return verdict;
  }

  /// Rounding toward zero turns overflow into the largest value, which scores as infinity does.
  bool is_truncated_overflow(double got, const Position& r, Rounding rounding) {
    return r.kind == Class::finite && truncates(rounding, r.negative) &&
           got == (r.negative ? -1 : 1) * rules_.format.max() && reaches(r, 0);
  }

  Verdict real_output(double got, const Position& r) {
    if (std::isnan(got) || r.kind == Class::nan) return nan_involved(got, r);
    if (r.kind == Class::infinite) {
      if (got == (r.negative ? -infinity : infinity)) return {};
      return immeasurable(prescribed(r) ? Finding::prescribed : fault(Finding::wrong_infinity));
    }
    if (is_truncated_overflow(got, r, rules_.rounding)) return {};
    if (bound_.allows_one_value()) return single_value(got, r);
    return within_tolerance(got, r);
  }

  /// Where no bound applies, a wrong value is only a warning.
  Finding fault(Finding finding) const { return bounded() ? finding : Finding::gross_error; }

  Verdict nan_involved(double got, const Position& r) {
    if (r.kind == Class::nan) {
      if (rules_.function.returns_quiet_nan && is_signalling(got))
        return {Finding::signalling_nan_returned};
      if (std::isnan(got) && rules_.function.signs_nan &&
          std::signbit(got) != std::signbit(call_.y))
        return immeasurable(Finding::exact);
      if (std::isnan(got)) return {};
      return immeasurable(rules_.function.prescribed != nullptr ? Finding::wrong_nan
                                                                : fault(Finding::wrong_nan));
    }
    // 7.2: signalling NaNs need no support, so pow(snan, 0) and fmax(snan, 1) may be NaN.
    if (!rules_.function.moves_bits && (is_signalling(call_.x) || is_signalling(call_.y)))
      return {};
    return immeasurable(bounded() || prescribed(r) ? Finding::wrong_nan : Finding::gross_error);
  }

  /// `got` in ulps of r, with r taken as positive.
  static double units(double got, const Position& r) {
    return scaled(r.negative ? -got : got, -r.ulp_exponent);
  }
  static double distance(double got, const Position& r) { return units(got, r) - r.whole; }

  static Verdict measure(double distance, const Position& r) {
    const double above = distance - r.high;
    const double below = r.low - distance;
    return {Finding::none, true, std::min(std::max({above, below, 0.0}), largest_double),
            std::min(std::max(std::abs(above), std::abs(below)), largest_double)};
  }

  Verdict single_value(double got, const Position& r) {
    const double wanted = sure(r.rounded(rules_.format, rules_.rounding));
    if (std::isinf(got)) return got == wanted ? Verdict{} : immeasurable(Finding::wrong_infinity);

    Verdict verdict = measure(distance(got, r), r);
    if (same_value(got, wanted) || (got == wanted && rules_.relaxed)) return verdict;
    if (got == wanted) {
      verdict.finding = Finding::zero_sign;
    } else {
      verdict.finding = bound_.form == Form::exact ? Finding::exact : Finding::rounding;
    }
    return verdict;
  }

  /// Whether r's offset lies from `least` to `most`.
  bool between(double least, double most, const Position& r) {
    return sure(r.compare_offset(least)) >= 0 && sure(r.compare_offset(most)) <= 0;
  }

  /// The distance comes first: in double, `got_units` has no room for a half or a sum beside it.
  bool within_ulps(double got_units, const Position& r) {
    const double away = got_units - r.whole;
    return bound_.form != Form::absolute && between(away - tolerance(r), away + tolerance(r), r);
  }

  /// An absolute tolerance can dwarf r, or overflow in its ulps. So it meets `got` first.
  bool within_absolute(double got, const Position& r) {
    if (bound_.form != Form::absolute && bound_.absolute == 0) return false;
    const double reach = r.negative ? -bound_.absolute : bound_.absolute;
    return between(distance(got - reach, r), distance(got + reach, r), r);
  }

  /// NVIDIA's guide counts steps from the correctly rounded result. Past a power of two, each of
  /// those is two ulps of r.
  bool within_observed_steps(double got, const Position& r) {
    if (!bound_.is_observed || bound_.form != Form::ulp || std::signbit(got) != r.negative ||
        std::abs(units(got, r)) <= pow2(rules_.format.precision))
      return false;
    const double wanted = std::abs(sure(r.rounded(rules_.format, Rounding::nearest_even)));
    return rules_.format.encode(std::abs(got)) - rules_.format.encode(wanted) <=
           static_cast<Bits>(bound_.ulps);
  }

  /// 7.4: infinity is measured as the value that would follow the largest one.
  Verdict overflowed(double got, const Position& r) {
    if (std::signbit(got) == r.negative &&
        r.ulp_exponent == rules_.format.greatest_ulp_exponent() && !prescribed(r)) {
      if (reaches(r, -0.5)) return {};
      const double beyond = pow2(rules_.format.precision);
      if (within_ulps(beyond, r)) return measure(beyond - r.whole, r);
    }
    return immeasurable(prescribed(r) ? Finding::prescribed : fault(Finding::wrong_infinity));
  }

  Verdict within_tolerance(double got, const Position& r) {
    if (std::isinf(got)) return overflowed(got, r);
    const double away = distance(got, r);
    const bool other_zero = got == 0 && std::signbit(got) != r.negative && !rules_.relaxed;
    Verdict verdict = measure(away, r);
    if (prescribed(r)) {
      if (away != 0) {
        verdict.finding = Finding::prescribed;
      } else if (other_zero) {
        verdict.finding = Finding::zero_sign;
      }
    } else if (!within_absolute(got, r) && !within_ulps(units(got, r), r) &&
               !within_observed_steps(got, r)) {
      verdict.finding = fault(Finding::bound);
    } else if (other_zero && !rules_.function.has_unsigned_zero) {
      verdict.finding = Finding::free_zero_sign;
    }
    return verdict;
  }

  const Rules& rules_;
  Call call_;
  Bound bound_;
  bool certain_ = true;
};

/// Whether flushing explains a result better than the plain reading does. A flush that happens to
/// lie within the bound is still a flush; otherwise every flushing device would show its bound as
/// its largest error.
std::optional<bool> explains_better(const Verdict& flushed, const Verdict& plain) {
  if (!flushed.certain) return std::nullopt;
  if (flushed.finding >= Finding::gross_error) return false;
  if (is_reported(plain.finding) && flushed.finding < plain.finding) return true;
  if (2 * flushed.most_error < plain.least_error) return true;
  if (2 * flushed.least_error >= plain.most_error) return false;
  return std::nullopt;
}

bool may_act_as_zero(const Rules& rules, const Arguments& arguments, std::size_t index) {
  return rules.function.arguments[index] == Kind::real && arguments[index] != 0 &&
         std::abs(arguments[index]) < rules.least_kept_operand;
}

/// 7.5.3: each subnormal operand may act as itself, +0 or -0, and the result may be flushed.
Verdict judge_flushing(const Rules& rules, const Arguments& arguments, const Results& got,
                       const Truth& truth, Oracle oracle, const Verdict& plain) {
  std::array<std::size_t, max_arguments> subnormals{};
  std::size_t count = 0;
  const int guises = rules.function.has_unsigned_zero ? 2 : 3;
  int variants = 1;
  for (std::size_t i = 0; i < rules.function.arguments.size(); ++i) {
    if (may_act_as_zero(rules, arguments, i)) {
      subnormals[count++] = i;
      variants *= guises;
    }
  }
  const auto outputs = std::span(got).first(rules.function.outputs.size());
  if (count == 0 && !std::ranges::contains(outputs, 0.0)) return plain;
  if (!is_reported(plain.finding) && plain.least_error <= half_ulp_edge) {
    return plain.most_error <= half_ulp_edge ? plain : undecided;
  }

  bool open = false;
  Verdict mildest = plain;
  for (int variant = 0; variant < variants; ++variant) {
    Arguments used = arguments;
    int digits = variant;
    for (std::size_t i = 0; i < count; ++i, digits /= guises) {
      if (digits % guises != 0) used[subnormals[i]] = digits % guises == 1 ? 0.0 : -0.0;
    }
    // No device gains a free choice of result by flushing one operand past another.
    if (rules.function.domain != nullptr && !rules.function.domain(rules.call(used))) continue;
    const Verdict flushed =
        CallJudge(rules, used)
            .all_outputs(got, variant == 0 ? truth : oracle(rules, used), rules.flushes_results);
    const auto better = explains_better(flushed, plain);
    if (better == true) return {Finding::flushed, true, plain.least_error, plain.most_error};
    open = open || !better;
    // A flush that is legal but for the sign of its zero is reported as just that.
    if (flushed.finding == Finding::zero_sign && mildest.finding > flushed.finding)
      mildest = flushed;
  }
  return open ? undecided : mildest;
}

Verdict as_disputed(Verdict verdict, Dispute dispute) {
  if (dispute == Dispute::none) return verdict;
  verdict.dispute = dispute;
  verdict.disputed_rule = verdict.finding;
  verdict.finding = Finding::disputed;
  return verdict;
}

bool is_edge_case(const Rules& rules, const Arguments& arguments) {
  return rules.function.prescribed != nullptr && rules.function.prescribed(rules.call(arguments));
}

/// Whether `plain` faults a prescribed number. A prescribed subnormal may itself be flushed, and so
/// may an argument that is outside the function's real domain only by being subnormal.
bool breaks_prescribed_number(const Rules& rules, const Arguments& arguments, const Position& r,
                              const Verdict& plain) {
  const bool is_subnormal = r.kind == Class::finite && !r.is_zero() &&
                            r.ulp_exponent == rules.format.least_ulp_exponent() &&
                            r.whole < pow2(rules.format.precision - 1);
  return (plain.finding == Finding::prescribed || plain.finding == Finding::zero_sign ||
          plain.finding == Finding::wrong_nan) &&
         r.kind != Class::nan && !is_subnormal && !rules.relaxed && is_edge_case(rules, arguments);
}

/// The verdict by the strictest reading, and by the rules for flushing.
Verdict judge_strictly(const Rules& rules, const Arguments& arguments, const Results& got,
                       const Truth& truth, Oracle oracle) {
  const Verdict plain = CallJudge(rules, arguments).all_outputs(got, truth, false);
  if (!rules.flushes() || !plain.certain || plain.finding == Finding::outside_domain) return plain;
  const Verdict flushing = judge_flushing(rules, arguments, got, truth, oracle, plain);
  if (flushing.finding == Finding::flushed && rules.function.standard == Standard::opencl &&
      breaks_prescribed_number(rules, arguments, truth[0], plain))
    return as_disputed(plain, Dispute::flushed_prescribed);
  return flushing;
}

bool has_subnormal_operand(const Rules& rules, const Arguments& arguments) {
  for (std::size_t i = 0; i < rules.function.arguments.size(); ++i) {
    if (may_act_as_zero(rules, arguments, i)) return true;
  }
  return false;
}

/// Unsafe math lets a zero have either sign and a subnormal flush, which changes the bits that such
/// a function moves.
bool moves_bits_of_zero_or_subnormal(const Rules& rules, const Arguments& arguments) {
  for (std::size_t i = 0; rules.function.moves_bits && i < rules.function.arguments.size(); ++i) {
    if (rules.function.arguments[i] == Kind::real &&
        std::abs(arguments[i]) < rules.operand.min_normal())
      return true;
  }
  return false;
}

/// Whether a wrong half is what the operation gives when it is performed in float.
bool is_result_of_float(const Rules& rules, const Arguments& arguments, double got,
                        Finding finding) {
  // Float holds a product of halves exactly, unless a statement has stored it as a half.
  if (finding == Finding::contracted) return rules.function.spelling.preamble.empty();
  const Position exact = exact_truth(Rules(rules.function, binary32, {}), arguments)[0];
  const double in_float = exact.rounded(binary32, Rounding::nearest_even).value();
  return same_value(got, rules.format.round(in_float, rules.rounding));
}

/// Whether the standard states the result outright, as it does NaN outside the function's domain.
bool is_stated(const Rules& rules, const Arguments& arguments, const Position& r, Finding finding) {
  return r.kind == Class::nan ? rules.function.prescribed != nullptr
                              : finding != Finding::bound && is_edge_case(rules, arguments);
}

/// C and CUDA state some results without a bound: those of their lists that the format cannot hold,
/// such as atan(inf), and in C the infinity of an overflow. A gross error breaks such a statement.
Verdict with_stated_results(const Rules& rules, const Arguments& arguments, const Position& r,
                            Verdict verdict) {
  if (rules.function.standard == Standard::opencl || !verdict.certain) return verdict;
  const bool is_gross =
      verdict.finding == Finding::gross_error ||
      (verdict.finding == Finding::bound && verdict.least_error > rules.gross_error());
  if (!is_gross) return verdict;
  if (is_edge_case(rules, arguments)) {
    verdict.finding = Finding::prescribed;
  } else if (rules.owes_overflow() && r.kind == Class::finite &&
             r.ulp_exponent == rules.format.greatest_ulp_exponent()) {
    const auto beyond = r.compare_offset(pow2(rules.format.precision) - r.whole);
    if (!beyond) return undecided;
    if (*beyond >= 0) return immeasurable(Finding::wrong_infinity);
  }
  return verdict;
}

Dispute dispute_of(const Rules& rules, const Arguments& arguments, const Results& got,
                   const Position& r, Finding finding) {
  const Function& function = rules.function;
  if (rules.bound.is_observed && !is_stated(rules, arguments, r, finding))
    return Dispute::over_figure;
  if (finding == Finding::signalling_nan_returned) return Dispute::nan_signals;
  // The rules for flushing (7.5.3) are among the edge cases that unsafe math may violate. The
  // relaxed table states its own domains, which hold in edge cases too.
  if (rules.relaxed && function.relaxed.form == Form::absent &&
      (is_edge_case(rules, arguments) || has_subnormal_operand(rules, arguments) ||
       moves_bits_of_zero_or_subnormal(rules, arguments)))
    return Dispute::unsafe_edge_case;
  if (rules.may_violate_bound()) return Dispute::finite_math;
  if (finding == Finding::zero_sign && function.outputs.size() == 2 &&
      function.outputs[1].kind == Kind::real && function.spelling.lanes == 0 &&
      has_subnormal_operand(rules, arguments))
    return Dispute::flushed_sign;
  if (rules.may_compute_in_float() && is_result_of_float(rules, arguments, got[0], finding))
    return Dispute::half_in_float;
  return function.dispute != nullptr ? function.dispute(rules.call(arguments), got) : Dispute::none;
}

Verdict judge_and_grade(const Rules& rules, const Arguments& arguments, const Results& got,
                        const Truth& truth, Oracle oracle) {
  const Verdict strict = with_stated_results(rules, arguments, truth[0],
                                             judge_strictly(rules, arguments, got, truth, oracle));
  if (!strict.certain || !is_violation(strict.finding)) return strict;
  const Dispute dispute = dispute_of(rules, arguments, got, truth[0], strict.finding);
  if (dispute != Dispute::none || rules.function.other_reading == nullptr)
    return as_disputed(strict, dispute);

  const Dispute of_reading = rules.function.other_reading(rules.call(arguments)).dispute;
  if (of_reading == Dispute::none) return strict;
  Rules laxer = rules;
  laxer.takes_other_reading = true;
  const Verdict lax = judge_strictly(laxer, arguments, got, truth, oracle);
  if (!lax.certain) return undecided;
  return lax.finding < Finding::gross_error ? as_disputed(strict, of_reading) : strict;
}

/// Under -cl-no-signed-zeros, a zero among the arguments or the results may have either sign.
Verdict judge_without_zero_signs(const Rules& rules, const Arguments& arguments, const Results& got,
                                 const Truth& truth, Oracle oracle) {
  unsigned zeros = 0;
  for (std::size_t a = 0; a < rules.function.arguments.size(); ++a)
    zeros |= rules.function.arguments[a] == Kind::real && arguments[a] == 0 ? 1U << a : 0;
  Verdict first;
  for (unsigned flipped = 0; flipped <= zeros; ++flipped) {
    if ((flipped & ~zeros) != 0) continue;
    Arguments used = arguments;
    for (std::size_t a = 0; a < used.size(); ++a) used[a] *= (flipped >> a & 1) != 0 ? -1 : 1;
    Verdict verdict =
        judge_and_grade(rules, used, got, flipped == 0 ? truth : oracle(rules, used), oracle);
    if (verdict.finding == Finding::zero_sign || verdict.finding == Finding::free_zero_sign ||
        verdict.disputed_rule == Finding::zero_sign)
      verdict = {Finding::none, verdict.certain, verdict.least_error, verdict.most_error};
    if (!verdict.certain || !is_reported(verdict.finding)) return verdict;
    if (flipped == 0) first = verdict;
  }
  return first;
}

}  // namespace

Verdict judge(const Rules& rules, const Arguments& arguments, const Results& got,
              const Truth& truth, Oracle oracle) {
  Verdict verdict = rules.only_ignores_zero_sign()
                        ? judge_without_zero_signs(rules, arguments, got, truth, oracle)
                        : judge_and_grade(rules, arguments, got, truth, oracle);
  if (breaks_rule(verdict.finding)) verdict.region = region_of(rules, arguments, truth);
  return verdict;
}

Verdict judge_unwritten(const Rules& rules, const Arguments& arguments) {
  Verdict verdict = immeasurable(Finding::unwritten);
  verdict.region = region_of(rules, arguments, {});
  return verdict;
}

Verdict judge_exactly(const Rules& rules, const Arguments& arguments, const Results& got) {
  return judge(rules, arguments, got, exact_truth(rules, arguments), exact_truth);
}

}  // namespace clprec
