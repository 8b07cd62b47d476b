// What the specification expects of one call, for full_verdict.cl. Each EXPECT restates the exact
// value, the domain and the bound of the catalogue entries that name it. An EXPECT that makes its
// own estimates needs the wide level.

#define EXPECT(name) FUNCTION Expectation expect_##name(MAYBE_UNUSED FullRules rules, Operands c)

FUNCTION Expectation of_value(FullRules rules, Estimate r) {
  const Expectation expected = {{r, r, r, r}, rules.bound, NO_EXCUSE, rules.may_dispute};
  return expected;
}

FUNCTION Expectation within(Expectation expected, bool in_domain) {
  if (!in_domain) expected.bound.form = OUTSIDE_DOMAIN;
  return expected;
}

FUNCTION Allowance absolutely(double error) {
  const Allowance bound = {BOUND_ABSOLUTE, 0, error};
  return bound;
}

FUNCTION double greater(double a, double b) { return a < b ? b : a; }
FUNCTION bool is_subnormal(Layout layout, double x) {
  return x != 0 && magnitude(x) < least_normal_of(layout);
}

// A function with an ESTIMATE for each output.
EXPECT(estimated) {
  Expectation expected = of_value(rules, c.estimates[0]);
  expected.outputs[1] = c.estimates[1];
  if (rules.has_excuses) expected.excuse = UNSETTLED;
  return within(expected, (c.estimates[0].flags & OUTSIDE) == 0);
}

// Such a function whose bound is FullRules::pieces.
EXPECT(in_pieces) {
  Expectation expected = expect_estimated(rules, c);
  expected.bound = allowance_at(rules.pieces, c.a[0], c.a[1]);
  if (expected.bound.form == BOUND_NONE) expected.bound.ulps = rules.gross_error;
  return expected;
}

// Relational functions. The first parameter is a set of the cases in which the function is true,
// and the second is its value then.

FUNCTION Expectation true_in(FullRules rules, int which) {
  return of_value(rules,
                  exactly(from_int((rules.parameters[0] & which) != 0 ? rules.parameters[1] : 0)));
}

EXPECT(relation) {
  return true_in(rules, c.a[0] < c.a[1]    ? IF_LESS
                        : c.a[0] == c.a[1] ? IF_EQUAL
                        : c.a[0] > c.a[1]  ? IF_GREATER
                                           : IF_UNORDERED);
}

EXPECT(classification) {
  const double x = c.a[0];
  return true_in(rules, (has_sign(x) ? IF_SIGNED : 0) |
                            (is_nan(x)                                       ? IF_NAN
                             : !is_finite(x)                                 ? IF_INFINITE
                             : magnitude(x) < least_normal_of(rules.operand) ? IF_TINY
                                                                             : IF_NORMAL));
}

EXPECT(select) {
  const bool second = rules.parameters[1] == 1 ? c.a[2] != 0 : c.a[2] < 0;
  return of_value(rules, exactly(second ? c.a[1] : c.a[0]));
}

EXPECT(bitselect) {
  return of_value(
      rules, exactly(decoded(rules.operand, (c.bits[0] & ~c.bits[2]) | (c.bits[1] & c.bits[2]))));
}

// Conversions.

FUNCTION double whole_toward(int rounding, double x) {
  return rounding == TO_NEAREST ? nearest(x)
         : rounding == TO_ZERO  ? truncated(x)
         : rounding == UPWARD   ? -floored(-x)
                                : floored(x);
}

// The parameters are the rounding, and whether the conversion saturates.
EXPECT(to_integer) {
  const int kind = rules.signature.outputs[0];
  const double limit = two_to(8 * bytes_of(kind, rules.operand) - (is_signed(kind) ? 1 : 0));
  const double least = is_signed(kind) ? -limit : 0;
  const double x = c.a[0];
  const double whole = whole_toward(rules.parameters[0], x);
  const double value = is_nan(x) || whole == 0 ? 0
                       : whole < least         ? least
                       : whole > limit - 1     ? limit - 1
                                               : whole;
  Expectation expected = of_value(rules, exactly(value));
  expected.may_dispute = is_nan(x);
  return within(expected, rules.parameters[1] != 0 || (x >= least && x <= limit - 1 && x < limit));
}

EXPECT(to_real) {
  const int kind = rules.signature.arguments[0];
  Expectation expected = of_value(
      rules,
      kind == KIND_REAL
          ? exactly(c.a[0])
          : exactly_pair(exact_sum(high_part(kind, c.bits[0]), low_part(kind, c.bits[0])), 0));
  if (rules.has_excuses) expected.excuse = UNSETTLED;
  return expected;
}

// To nearest or toward zero. A double is returned as it is.
FUNCTION double rounded_to(Layout layout, int rounding, double x) {
  if (layout.bytes == 8 || !is_regular(x)) return x;
  const int last = bounded(exponent_of(x), 1 - layout.emax, layout.emax) - layout.precision + 1;
  const double value = whole_toward(rounding, x * two_to(-last)) * two_to(last);
  return magnitude(value) <= largest_of(layout)
             ? value
             : turned(rounding == TO_ZERO ? largest_of(layout) : INFINITE, x);
}

// Images.

// A write to a half channel, which may round toward zero and flush.
EXPECT(to_half_channel) {
  const Layout layout = rules.common.layout;
  const double x = c.a[0];
  const double got = decoded(layout, c.got[0]);
  const bool is_allowed = as_ulong(got) == as_ulong(rounded_to(layout, TO_ZERO, x)) ||
                          (got == 0 && magnitude(x) < least_normal_of(layout));
  Expectation expected = of_value(rules, exactly(x));
  expected.excuse = is_allowed ? FINDING_NONE : UNSETTLED;
  return expected;
}

// A write to a normalised channel, which may err by 0.6 of a step.
EXPECT(to_normalised) {
  const int kind = rules.signature.outputs[0];
  const double greatest = two_to(8 * bytes_of(kind, rules.operand) - (is_signed(kind) ? 1 : 0)) - 1;
  const double least = is_signed(kind) ? -greatest - 1 : 0;
  const double x = c.a[0];
  const double steps = is_nan(x) ? 0 : -greater(-greater(x * greatest, least), -greatest);
  Expectation expected = of_value(rules, exactly(nearest(steps) + 0.0));
  // The two least values of a signed channel both mean -1.
  const double got = greater(low_part(kind, c.got[0]), -greatest);
  if (magnitude(got - greater(steps, -greatest)) <= 0.6) expected.excuse = FINDING_NONE;
  expected.may_dispute = is_nan(x);
  return within(expected, is_finite(x) || (!rules.is_spirv && rules.operand.bytes != 2));
}

// Expressions that may contract. The parameters are the signs of whole * (product * x * y +
// addend * z), in the order product, addend, whole.

FUNCTION Estimate stepwise_sum(FullRules rules, Operands c) {
  const double product = rounded_to(rules.operand, rules.rounding, c.a[0] * c.a[1]);
  return signed_as(sum_of(rules.parameters[0] * product, rules.parameters[1] * c.a[2]),
                   rules.parameters[2]);
}

FUNCTION bool has_defined_product(FullRules rules, Operands c) {
  return rules.has_infinities || magnitude(c.a[0] * c.a[1]) <= largest_of(rules.operand);
}

EXPECT(fused) {
  const double x = rules.parameters[0] * c.a[0];
  const double z = rules.parameters[1] * c.a[2];
  const Estimate sum =
      rules.operand.bytes < 8 ? sum_of(x * c.a[1], z) : estimate_fma(x, c.a[1], z, rules.operand);
  Expectation expected = of_value(rules, signed_as(sum, rules.parameters[2]));
  // Where something may flush, the same result has another finding.
  const double least = 4 * least_normal_of(rules.operand);
  const bool may_flush =
      !rules.keeps_subnormals && (magnitude(c.a[0]) < least || magnitude(c.a[1]) < least ||
                                  magnitude(z) < least || !(magnitude(fma(x, c.a[1], z)) > least));
  const double got = decoded(rules.operand, c.got[0]);
  const Estimate stepwise = stepwise_sum(rules, c);
  const bool is_stepwise = settle_one_value(rules, got, stepwise).finding == FINDING_NONE &&
                           has_sign(got) == has_sign(stepwise.hi);
  expected.excuse = is_stepwise && !may_flush ? FINDING_ROUNDED_TWICE : UNSETTLED;
  return within(expected, has_defined_product(rules, c));
}

EXPECT(stepwise) {
  Expectation expected = of_value(rules, stepwise_sum(rules, c));
  expected.excuse = UNSETTLED;
  return within(expected, has_defined_product(rules, c));
}

// A product that is converted to a narrower format. The parameter says whether it may contract.
EXPECT(narrowed_product) {
  const Layout layout = rules.common.layout;
  const double product = rounded_to(rules.operand, TO_NEAREST, c.a[0] * c.a[1]);
  const bool may_contract = rules.parameters[0] != 0;
  Expectation expected =
      of_value(rules, may_contract ? product_of(c.a[0], c.a[1]) : exactly(product));
  const bool is_stepwise =
      as_ulong(decoded(layout, c.got[0])) == as_ulong(rounded_to(layout, rules.rounding, product));
  expected.excuse = may_contract && is_stepwise ? FINDING_ROUNDED_TWICE : UNSETTLED;
  const bool may_flush =
      !rules.keeps_subnormal_operands && is_subnormal(rules.operand, c.a[0] * c.a[1]);
  return within(expected, !may_flush && !(rules.embedded && layout.bytes == 2));
}

// Common functions.

// The same value, with the magnitude of `hi` from 1 to 2. It must be regular.
FUNCTION Estimate near_unit(Estimate r) {
  int e;
  r.hi = significand(r.hi, &e);
  r.lo = shifted(r.lo, -e);
  r.exponent += e;
  return r;
}

// The value over 2^exponent. A value far below that is lost in any margin, however far it is.
FUNCTION Real aligned(Estimate r, int exponent) {
  return scaled_by(pair(r.hi, r.lo), two_to(bounded(r.exponent - exponent, -300, 0)));
}

#define NO_EXPONENT (-10000)

// a[0] * b[0] + ... + a[count - 1] * b[count - 1], for up to four products. A zero sum is +0.
FUNCTION Estimate sum_of_products(const double* a, const double* b, int count) {
  Estimate terms[4];
  double special = 0;
  int top = NO_EXPONENT;
  int regular = 0;
  UNROLLED for (int i = 0; i < 4; ++i) {
    terms[i] = i < count ? product_of(a[i], b[i]) : exactly(0);
    if (!is_finite(terms[i].hi)) special += terms[i].hi;
    if (!is_regular(terms[i].hi)) continue;
    top = terms[i].exponent > top ? terms[i].exponent : top;
    ++regular;
  }
  if (special != 0 || regular == 0) return exactly(special);
  Real sum = real(0);
  UNROLLED for (int i = 0; i < 4; ++i) {
    if (i < count) sum = plus(sum, aligned(terms[i], top));
  }
  if (regular == 1) return exactly_pair(sum, top);
  // Three additions, each of which errs by ROUNDOFF of a sum below 16.
  Estimate r = about(sum, top);
  r.margin += 64 * ROUNDOFF / magnitude(sum.hi);
  return magnitude(sum.hi) > 0x1p-60 ? r : flagged(exactly(0), UNKNOWN);
}

// Where no bound applies, an error is gross only beside `scale`, the size of the terms.
FUNCTION Allowance bound_or_scale(FullRules rules, double absolute, double scale) {
  if (rules.bound.form != BOUND_NONE) return absolutely(absolute);
  Allowance none = rules.bound;
  none.absolute = scale * (none.ulps * two_to(1 - rules.operand.precision));
  return none;
}

// For the common and geometric functions, which had no bounds before OpenCL 2.2.
FUNCTION Expectation with_late_bound(FullRules rules, Estimate r) {
  Expectation expected = of_value(rules, r);
  expected.may_dispute = rules.is_before_2_2;
  return expected;
}

FUNCTION Expectation with_either_zero(FullRules rules, double value) {
  Expectation expected = of_value(rules, exactly(value));
  if (value == 0) expected.excuse = UNSETTLED;
  return expected;
}

EXPECT(clamp) {
  return within(with_either_zero(rules, -larger_of(-larger_of(c.a[0], c.a[1]), -c.a[2])),
                !(c.a[1] > c.a[2]) && !is_signalling(c.a[0]) && !is_signalling(c.a[1]) &&
                    !is_signalling(c.a[2]));
}

EXPECT(max) {
  return within(with_either_zero(rules, c.a[0] < c.a[1] ? c.a[1] : c.a[0]),
                is_finite(c.a[0]) && is_finite(c.a[1]));
}

EXPECT(min) {
  return within(with_either_zero(rules, c.a[1] < c.a[0] ? c.a[1] : c.a[0]),
                is_finite(c.a[0]) && is_finite(c.a[1]));
}

FUNCTION Expectation proportional(FullRules rules, Real slope, double x) {
  return with_late_bound(rules, is_finite(x) ? linear(slope, x) : exactly(x));
}
EXPECT(degrees) { return proportional(rules, over(real(180), stored(PI)), c.a[0]); }
EXPECT(radians) { return proportional(rules, over(stored(PI), real(180)), c.a[0]); }

EXPECT(step) { return of_value(rules, exactly(c.a[1] < c.a[0] ? 0 : 1)); }

EXPECT(negation) { return of_value(rules, exactly(-c.a[0])); }

EXPECT(sign) {
  const double x = c.a[0];
  return of_value(rules, exactly(is_nan(x) ? 0 : x == 0 ? x : turned(1, x)));
}

EXPECT(mix) {
  const double a[3] = {c.a[0], c.a[1], -c.a[0]};
  const double b[3] = {1, c.a[2], c.a[2]};
  Expectation expected = with_late_bound(rules, sum_of_products(a, b, 3));
  const double scale =
      greater(greater(least_normal_of(rules.operand), magnitude(a[0])), magnitude(a[1]));
  expected.bound = bound_or_scale(rules, 1e-3 * greater(1, scale), scale);
  return within(expected, c.a[2] >= 0 && c.a[2] <= 1 &&
                              !(magnitude(a[0]) + magnitude(a[1]) >= largest_of(rules.operand)));
}

FUNCTION bool is_in_normal_range(Layout layout, double x) {
  return magnitude(x) < largest_of(layout) && !is_subnormal(layout, x);
}

EXPECT(smoothstep) {
  const double low = c.a[0];
  const double high = c.a[1];
  const double x = c.a[2];
  Estimate r = exactly(x <= low ? 0 : 1);
  if (x > low && x < high) {
    const Estimate part = near_unit(sum_of(x, -low));
    const Estimate whole = near_unit(sum_of(high, -low));
    const Estimate t = about(over(pair(part.hi, part.lo), pair(whole.hi, whole.lo)),
                             part.exponent - whole.exponent);
    const Real m = pair(t.hi, t.lo);
    r = about(times(times(m, m), plus_scalar(scaled_by(aligned(t, 0), -2), 3)), 2 * t.exponent);
    if (value_of(r).hi > 0.75) r.flags |= BELOW;
  }
  Expectation expected = with_late_bound(rules, r);
  expected.bound = bound_or_scale(rules, rules.bound.absolute, 1);
  const bool may_meet = !rules.keeps_subnormals &&
                        greater(magnitude(low), magnitude(high)) < least_normal_of(rules.operand);
  return within(expected, is_finite(low) && is_finite(high) && low < high && !is_nan(x) &&
                              !may_meet && is_in_normal_range(rules.operand, high - low) &&
                              (!is_finite(x) || is_in_normal_range(rules.operand, x - low)));
}
