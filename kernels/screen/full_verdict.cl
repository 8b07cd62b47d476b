// The verdict on a whole call under FullRules. The includer defines EXPECTATION, ESTIMATE0 and
// ESTIMATE1 as the function's.

typedef struct {
  Outcome outcome;
  // Of the exact values, for the audit.
  Estimate outputs[MOST_OUTPUTS];
} Settled;

// The arguments of a flushed call lie outside the function's domain, so the call explains nothing.
#define UNDEFINED (-3)

// 1 if the call is within the domain, 0 if not, or UNDECIDED.
FUNCTION int is_in_domain(FullRules rules, Operands c, Expectation expected) {
  if (expected.bound.form <= OUTSIDE_BOUND) return 0;
  if (!rules.finite_only) return 1;
  bool is_finite_call = true;
  UNROLLED for (int a = 0; a < MOST_ARGUMENTS; ++a) {
    is_finite_call = is_finite_call && is_finite(c.a[a]);
  }
  const Estimate r = expected.outputs[0];
  if (!is_finite_call) return 0;
  if ((r.flags & UNKNOWN) != 0) return UNDECIDED;
  if (rules.signature.outputs[0] != KIND_REAL) return 1;
  if (!is_finite(r.hi)) return 0;
  const Layout layout = rules.common.layout;
  const Place place = place_of(layout, r);
  const int side = side_of_overflow(layout, rules.rounding == TO_NEAREST ? -0.5 : 0, r, place);
  return side == UNDECIDED ? UNDECIDED : side > 0 ? 1 : 0;
}

// Judges the outputs with the arguments as they stand. With `flushes`, a zero in place of a
// subnormal has no error.
FUNCTION Outcome settle_outputs(FullRules rules, Operands c, Expectation expected, bool flushes) {
  const int in_domain = is_in_domain(rules, c, expected);
  if (in_domain != 1) return outcome(in_domain == 0 ? FINDING_OUTSIDE_DOMAIN : UNSETTLED, INFINITE);
  bool has_special = false;
  UNROLLED for (int a = 0; a < MOST_ARGUMENTS; ++a) {
    const int kind = rules.signature.arguments[a];
    has_special =
        has_special || (argument_flags(rules.common, kind, c.a[a]) & SPECIAL_ARGUMENT) != 0;
  }
  const Layout layout = rules.common.layout;
  Outcome all = outcome(FINDING_NONE, 0);
  bool is_open = false;
  UNROLLED for (int o = 0; o < MOST_OUTPUTS; ++o) {
    const int kind = rules.signature.outputs[o];
    if (kind == KIND_ABSENT) continue;
    const Estimate r = expected.outputs[o];
    const bool alone = rules.signature.outputs[1] == KIND_ABSENT;
    Outcome one = outcome(FINDING_NONE, 0);
    if (kind == KIND_REAL) {
      const double got = decoded(layout, c.got[o]);
      const bool may_be_prescribed =
          !rules.relaxed &&
          ((r.flags & PRESCRIBED) != 0 || (has_special && rules.has_prescribed_values));
      const int flushed =
          flushes && got == 0 ? may_flush_to_zero(layout, expected.bound, r, may_be_prescribed) : 0;
      is_open = is_open || flushed == UNDECIDED;
      if (flushed == 0) {
        one = settle_real_fully(rules, expected.bound, got, r, may_be_prescribed,
                                is_nan(c.a[0]) || is_nan(c.a[1]));
      }
    } else if (kind == KIND_INTEGER) {
      one = settle_integer(rules.common, (int)(uint)c.got[o], r, alone);
    } else if (!is_right_integer(kind, c.got[o], r.hi)) {
      one = outcome(FINDING_INTEGER, INFINITE);
    }
    if (one.finding == FINDING_INTEGER && rules.relaxed)
      one.finding = fault_under(expected.bound, FINDING_INTEGER);
    is_open = is_open || one.finding == UNSETTLED || (r.flags & UNKNOWN) != 0;
    if (one.finding > all.finding) all.finding = one.finding;
    if (one.error > all.error) all.error = one.error;
    if (one.slack > all.slack) all.slack = one.slack;
  }
  if (is_open) return outcome(UNSETTLED, 0);
  if (all.finding == FINDING_NONE || expected.excuse == NO_EXCUSE) return all;
  if (expected.excuse == FINDING_NONE && all.finding == FINDING_INTEGER)
    return outcome(FINDING_NONE, 0);
  if (expected.excuse != FINDING_NONE && expected.excuse != FINDING_ROUNDED_TWICE)
    return outcome(expected.excuse, INFINITE);
  // Another way to round keeps its error.
  all.finding = all.error != INFINITE ? expected.excuse : UNSETTLED;
  return all;
}

// Whether flushing explains a result better than the plain reading does: 1, 0 or UNDECIDED.
FUNCTION int explains_better(Outcome flushed, Outcome plain) {
  if (flushed.finding == UNDEFINED) return 0;
  // A flush that is legal but for the sign of its zero changes the finding.
  if (flushed.finding == UNSETTLED || flushed.finding == FINDING_ZERO_SIGN) return UNDECIDED;
  if (flushed.finding >= FINDING_GROSS_ERROR) return 0;
  if (flushed.finding == FINDING_OUTSIDE_DOMAIN ||
      (plain.finding >= FINDING_FREE_ZERO_SIGN && flushed.finding < plain.finding))
    return 1;
  const int excess = excess_of(2 * flushed.error, 2 * flushed.slack + plain.slack, plain.error);
  return excess == UNDECIDED ? UNDECIDED : excess < 0 ? 1 : 0;
}

FUNCTION bool may_act_as_zero(FullRules rules, int a, double x) {
  return (argument_flags(rules.common, rules.signature.arguments[a], x) & FLUSHABLE_ARGUMENT) != 0;
}

// 7.5.3 lets each subnormal operand act as itself, +0 or -0. These choices are the digits of
// `variant`.
FUNCTION Operands flushed_as(FullRules rules, Operands c, int variant) {
  const int guises = rules.has_unsigned_zero ? 2 : 3;
  UNROLLED for (int a = 0; a < MOST_ARGUMENTS; ++a) {
    if (!may_act_as_zero(rules, a, c.a[a])) continue;
    if (variant % guises != 0) c.a[a] = variant % guises == 1 ? 0.0 : -0.0;
    variant /= guises;
  }
  return c;
}

// How many variants of flushed_as might explain a result better than the plain reading does.
FUNCTION int variants_to_try(FullRules rules, Operands c, Outcome plain) {
  if (plain.finding == UNSETTLED || plain.finding == FINDING_OUTSIDE_DOMAIN) return 0;
  if (plain.finding < FINDING_FREE_ZERO_SIGN && plain.error - plain.slack <= HALF_ULP_EDGE)
    return 0;
  int variants = 1;
  UNROLLED for (int a = 0; a < MOST_ARGUMENTS; ++a) {
    if (may_act_as_zero(rules, a, c.a[a])) variants *= rules.has_unsigned_zero ? 2 : 3;
  }
  bool has_zero = false;
  UNROLLED for (int o = 0; o < MOST_OUTPUTS; ++o) {
    has_zero = has_zero || (rules.signature.outputs[o] == KIND_REAL &&
                            decoded(rules.common.layout, c.got[o]) == 0);
  }
  return variants > 1 || (has_zero && rules.common.flushes_results) ? variants : 0;
}

FUNCTION Settled settle_fully(FullRules rules, const ulong* arguments, const ulong* got) {
  Operands given;
  UNROLLED for (int a = 0; a < MOST_ARGUMENTS; ++a) {
    const int kind = rules.signature.arguments[a];
    given.a[a] = kind == KIND_ABSENT ? 0 : value_as(kind, rules.operand, arguments[a]);
    if (a < 3) given.bits[a] = kind == KIND_ABSENT ? 0 : arguments[a];
    if (a < MOST_OUTPUTS) given.got[a] = rules.signature.outputs[a] == KIND_ABSENT ? 0 : got[a];
  }
  const bool may_flush = rules.common.flushes_results || rules.common.least_kept_operand != 0;
  Settled settled;
  Outcome plain = outcome(UNSETTLED, 0);
  bool is_open = false;
  bool may_dispute = false;
  // The first round reads the call plainly, and each later round tries one variant. The rounds
  // share one copy of the code.
  NOT_UNROLLED for (int round = 0, variants = 0; round == 0 || (may_flush && round <= variants);
                    ++round) {
    Operands c = flushed_as(rules, given, round == 0 ? 0 : variants - round);
    c.estimates[0] = ESTIMATE0(c.a[0], c.a[1], c.a[2], rules.common.layout);
    c.estimates[1] = ESTIMATE1(c.a[0], c.a[1], c.a[2], rules.common.layout);
    const Expectation expected = EXPECTATION(rules, c);
    Outcome one = settle_outputs(rules, c, expected, round != 0 && rules.common.flushes_results);
    if (round == 0) {
      plain = one;
      variants = variants_to_try(rules, given, plain);
      // Under relaxed math, an edge case or a function's derivation may excuse any violation.
      may_dispute = expected.may_dispute || rules.relaxed;
      UNROLLED for (int o = 0; o < MOST_OUTPUTS; ++o) {
        settled.outputs[o] =
            flagged(expected.outputs[o], expected.bound.form == OUTSIDE_DOMAIN ? UNKNOWN : 0);
      }
      continue;
    }
    if (expected.bound.form == OUTSIDE_DOMAIN) one.finding = UNDEFINED;
    const int better = explains_better(one, plain);
    is_open = is_open || better == UNDECIDED;
    if (better != 1) continue;
    // Flushing a prescribed zero to the other zero is disputed.
    is_open = plain.finding == FINDING_ZERO_SIGN && rules.has_prescribed_values;
    plain = outcome(FINDING_FLUSHED, INFINITE);
    break;
  }
  const bool is_precise =
      plain.error == INFINITE ||
      ((plain.slack < 0x1p-16 || plain.slack < plain.error * 0x1p-32) &&
       error_bin(plain.error - plain.slack) == error_bin(plain.error + plain.slack));
  const bool is_settled =
      !is_open && is_precise && !(may_dispute && plain.finding > FINDING_DISPUTED);
  settled.outcome = is_settled ? graded(rules.common, plain, given.got[0],
                                        given.got[rules.signature.outputs[1] == KIND_REAL])
                               : outcome(UNSETTLED, 0);
  return settled;
}
