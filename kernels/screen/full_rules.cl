// The rules of any function in any mode, and the verdict on one output under them. Like settle.cl,
// it says only what reference/spec/verdict.cpp is sure to say, and leaves all else UNSETTLED.

// As in reference/numbers/format.hpp.
enum { TO_NEAREST, TO_ZERO, UPWARD, DOWNWARD };

// The cases of a comparison, and of a value's class.
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4, IF_UNORDERED = 8 };
enum { IF_TINY = 1, IF_NORMAL = 2, IF_INFINITE = 4, IF_NAN = 8, IF_SIGNED = 16 };

typedef struct {
  Ruleset common;
  Signature signature;
  Layout operand;
  // Unless the function's expectation gives another.
  Allowance bound;
  // For EXPECT(in_pieces).
  Pieces pieces;
  double gross_error;
  // Their meaning is the expectation's.
  int parameters[3];
  int rounding;
  int relaxed;
  int finite_only;
  int embedded;
  int has_infinities;
  int keeps_subnormals;
  int keeps_subnormal_operands;
  int is_before_2_2;
  int is_spirv;
  int has_prescribed_values;
  int has_unsigned_zero;
  // The catalogue allows other results than those of the bound, or disputes some violations.
  int has_excuses;
  int may_dispute;
} FullRules;

// One call, and what it returned.
typedef struct {
  double a[MOST_ARGUMENTS];
  ulong bits[3];
  ulong got[MOST_OUTPUTS];
  // From the function's ESTIMATE definitions, if it has any.
  Estimate estimates[2];
} Operands;

#define NO_EXCUSE (-2)

typedef struct {
  Estimate outputs[MOST_OUTPUTS];
  Allowance bound;
  // What to record in place of a finding that would be reported: NO_EXCUSE, UNSETTLED,
  // FINDING_NONE, FINDING_ROUNDED_TWICE or FINDING_OUTSIDE_DOMAIN.
  int excuse;
  // A violation in this call may be only disputed.
  int may_dispute;
} Expectation;

FUNCTION double least_normal_of(Layout layout) { return two_to(1 - layout.emax); }
FUNCTION double largest_of(Layout layout) {
  return (2 - two_to(1 - layout.precision)) * two_to(layout.emax);
}
FUNCTION bool is_signalling(double x) { return is_nan(x) && (as_ulong(x) >> 51 & 1) == 0; }

#define UNDECIDED 2

// The sign of units + step - |r|, all in ulps of r, or UNDECIDED. `step` is at most 1.
FUNCTION int side_of(double units, double step, Estimate r, Place place) {
  const double away =
      (place.hi < 0x1p52 ? (units + step) - place.hi : (units - place.hi) + step) - place.lo;
  // The second term stands for a low word that underflowed.
  const double slack = place.hi * r.margin + (r.lo != 0 && place.lo == 0 ? 0x1p-1000 : 0);
  return away > slack ? 1 : away < -slack ? -1 : slack == 0 ? 0 : UNDECIDED;
}

// The sign of 2^(emax + 1) + step - |r|, where `step` is in ulps of the largest value.
FUNCTION int side_of_overflow(Layout layout, double step, Estimate r, Place place) {
  if (place.ulp_exponent != layout.emax - layout.precision + 1) return 1;
  return side_of(two_to(layout.precision), step, r, place);
}

FUNCTION bool truncates(int rounding, double sign) {
  return rounding == TO_ZERO || rounding == (has_sign(sign) ? UPWARD : DOWNWARD);
}

// `got` in ulps of r, with r taken as positive.
FUNCTION double units_of(double got, Estimate r, Place place) {
  return shifted(turned(got, r.hi), -place.ulp_exponent);
}

FUNCTION Outcome measured(double got, Estimate r, Place place) {
  const double error = magnitude((units_of(got, r, place) - place.hi) - place.lo);
  Outcome result = outcome(FINDING_NONE, capped(error, LARGEST));
  result.slack = place.hi * r.margin + result.error * 0x1p-50;
  return result;
}

// Where the correctly rounded value alone is right.
FUNCTION Outcome settle_one_value(FullRules rules, double got, Estimate r) {
  const Layout layout = rules.common.layout;
  if (!is_finite(r.hi) || is_nan(got)) return outcome(got == r.hi ? FINDING_NONE : UNSETTLED, 0);
  const Place place = place_of(layout, r);
  const bool to_nearest = rules.rounding == TO_NEAREST;
  const bool down = truncates(rules.rounding, r.hi);
  const int overflow = side_of_overflow(layout, to_nearest ? -0.5 : down ? 0 : -1, r, place);
  if (!place.known || overflow == UNDECIDED) return outcome(UNSETTLED, 0);
  const bool overflows = overflow < 0 || (overflow == 0 && (to_nearest || down));
  if (overflows && got == turned(down ? largest_of(layout) : INFINITE, r.hi))
    return outcome(FINDING_NONE, 0);
  if (!is_finite(got)) return outcome(FINDING_WRONG_INFINITY, INFINITE);

  // The numbers that round to `got` lie between two ends, and include an end that is closed.
  const double units = units_of(got, r, place);
  const int low = side_of(units, to_nearest ? -0.5 : down ? 0 : -1, r, place);
  const int high = side_of(units, to_nearest ? 0.5 : down ? 1 : 0, r, place);
  if (low == UNDECIDED || high == UNDECIDED) return outcome(UNSETTLED, 0);
  const bool even = is_whole(units / 2);
  const bool is_rounded = is_whole(units) &&
                          (low < 0 || (low == 0 && (to_nearest ? even : down))) &&
                          (high > 0 || (high == 0 && (to_nearest ? even : !down)));
  Outcome result = measured(got, r, place);
  if (!is_rounded || (units == 0 && got != 0)) {
    result.finding = rules.common.other_value == FINDING_EXACT ? FINDING_EXACT : FINDING_ROUNDING;
  } else if (has_sign(got) != has_sign(r.hi) && !rules.relaxed) {
    result.finding = FINDING_ZERO_SIGN;
  }
  return result;
}

FUNCTION int fault_under(Allowance bound, int finding) {
  return bound.form == BOUND_NONE ? FINDING_GROSS_ERROR : finding;
}

// The sign of error - limit, or UNDECIDED.
FUNCTION int excess_of(double error, double slack, double limit) {
  return error + slack < limit ? -1 : error - slack > limit ? 1 : UNDECIDED;
}

// Where a bound allows several values, and r is finite.
FUNCTION Outcome settle_within(FullRules rules, Allowance bound, double got, Estimate r) {
  const Layout layout = rules.common.layout;
  const Place place = place_of(layout, r);
  const int overflow = side_of_overflow(layout, is_finite(got) ? 0 : -0.5, r, place);
  const bool same_sign = has_sign(got) == has_sign(r.hi);
  if (!place.known) return outcome(UNSETTLED, 0);
  if (!is_finite(got)) {
    if (same_sign && overflow <= 0) return outcome(FINDING_NONE, 0);
    const bool is_near = same_sign && place.ulp_exponent == layout.emax - layout.precision + 1 &&
                         two_to(layout.precision) - place.hi < bound.ulps + 4;
    return outcome(is_near ? UNSETTLED : fault_under(bound, FINDING_WRONG_INFINITY), INFINITE);
  }
  if (overflow != 1 && rules.rounding != TO_NEAREST) return outcome(UNSETTLED, 0);

  Outcome result = measured(got, r, place);
  int by_ulps =
      bound.form == BOUND_ABSOLUTE ? 1 : excess_of(result.error, result.slack, bound.ulps);
  if (result.error == 0 && result.slack == 0) by_ulps = -1;
  int by_size = 1;
  if (bound.absolute != 0 || bound.form == BOUND_ABSOLUTE) {
    const double value = shifted(r.hi, bounded(r.exponent, -2000, 2000));
    const double slack = (magnitude(value) + magnitude(got)) * (0x1p-48 + r.margin) + 0x1p-1070;
    by_size = excess_of(magnitude(got - value), slack, bound.absolute);
  }
  if (by_ulps > 0 && by_size > 0) {
    result.finding = by_ulps == 1 && by_size == 1 ? fault_under(bound, FINDING_BOUND) : UNSETTLED;
  } else if (got == 0 && !same_sign && !rules.relaxed && !rules.has_unsigned_zero) {
    result.finding = FINDING_FREE_ZERO_SIGN;
  }
  return result;
}

// `may_be_prescribed` if the specification may prescribe the value. `has_nan` if an argument is
// NaN.
FUNCTION Outcome settle_real_fully(FullRules rules, Allowance bound, double got, Estimate r,
                                   bool may_be_prescribed, bool has_nan) {
  if (is_nan(r.hi)) {
    if (!is_nan(got)) return outcome(rules.common.missing_nan, INFINITE);
    return outcome(rules.common.needs_quiet_nan && is_signalling(got) ? UNSETTLED : FINDING_NONE,
                   0);
  }
  Outcome result;
  if (is_nan(got)) {
    result = outcome(has_nan ? UNSETTLED : fault_under(bound, FINDING_WRONG_NAN), INFINITE);
  } else if (!is_finite(r.hi)) {
    result = got == r.hi ? outcome(FINDING_NONE, 0)
                         : outcome(fault_under(bound, FINDING_WRONG_INFINITY), INFINITE);
  } else if (bound.form == BOUND_ONE_VALUE) {
    result = settle_one_value(rules, got, r);
    if (result.error != INFINITE) return result;
  } else {
    result = settle_within(rules, bound, got, r);
  }
  const bool is_exact = result.finding == FINDING_NONE && result.error == 0 && r.margin == 0 &&
                        has_sign(got) == has_sign(r.hi);
  return may_be_prescribed && !is_exact ? outcome(UNSETTLED, 0) : result;
}

// 7.5.3: 1 if a zero may stand for r, 0 if not, or UNDECIDED.
FUNCTION int may_flush_to_zero(Layout layout, Allowance bound, Estimate r, bool may_be_prescribed) {
  if (!is_regular(r.hi)) return 0;
  const Place place = place_of(layout, r);
  if (!place.known) return UNDECIDED;
  if (place.ulp_exponent != 2 - layout.emax - layout.precision) return 0;
  const double normal = two_to(layout.precision - 1);
  if (place.hi < normal - 1) return 1;
  const double reach =
      bound.form == BOUND_ABSOLUTE ? shifted(bound.absolute, -place.ulp_exponent) : bound.ulps;
  if (place.hi > (normal + reach) * (1 + 0x1p-40)) return 0;
  return place.hi < (normal + reach) * (1 - 0x1p-40) && !may_be_prescribed ? 1 : UNDECIDED;
}

// Every right integer is a double, or the greatest of its type.
FUNCTION bool is_right_integer(int kind, ulong bits, double wanted) {
  const double high = high_part(kind, bits);
  const double low = low_part(kind, bits);
  const bool is_greatest = bits == ~0UL >> (is_signed(kind) ? 1 : 0);
  return high + low == wanted && (wanted - high == low || is_greatest);
}
