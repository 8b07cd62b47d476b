// The estimates of the exponentials, logarithms, powers and hyperbolic functions.

// Beyond this, exp is so large that every error is capped, or so small that none shows.
#define EXP_REACH 1500.0

// exp(t) = (1 + result) * 2^k, for |t| <= EXP_REACH.
FUNCTION Real exp_parts(Real t, int* k) {
  const double whole = (t.hi * OVER_LN_2[0] + CARRIER) - CARRIER;
  *k = to_int(whole);
  const Real r = WIDE ? plus(t, times(real(-whole), stored(LN_2)))
                      : real(fma(-whole, LN_2[1], fma(-whole, LN_2[0], t.hi)));
  return times(r, SERIES(EXPM1, r));
}

// exp(a * b), where the product has `roundings` roundings behind it.
FUNCTION Estimate exp_of_product(Real a, Real b, double roundings) {
  const double rough = a.hi * b.hi;
  if (magnitude(rough) < TINY) {
    return flagged(about(plus_double(real(rough), 1), 0), has_sign(rough) ? BELOW : ABOVE);
  }
  if (magnitude(rough) > EXP_REACH) return about(real(1.5), rough > 0 ? 2200 : -2200);
  int k;
  const Real part = exp_parts(times(a, b), &k);
  Estimate result = about(plus_double(part, 1), k);
  result.margin += magnitude(rough) * (roundings * ROUNDOFF);
  return result;
}

FUNCTION Estimate exponential(Real ln_base, double x) {
  if (!is_regular(x)) return exactly(x == 0 ? 1 : x < 0 ? 0 : x);
  return exp_of_product(ln_base, real(x), 3);
}

ESTIMATE(exp) { return exponential(real(1), x); }
ESTIMATE(exp2) { return exponential(stored(LN_2), x); }
ESTIMATE(exp10) { return exponential(stored(LN_10), x); }

FUNCTION Estimate exp_minus_one(double x) {
  int k;
  const Real part = exp_parts(real(capped(x, EXP_REACH)), &k);
  if (k == 0) return about(part, 0);
  const Real whole = plus_double(part, 1);
  if (k > 0) return about(plus_double(whole, -two_to(bounded(-k, -200, 0))), k);
  return flagged(about(plus_double(scaled_by(whole, two_to(bounded(k, -200, 0))), -1), 0),
                 k < -2 ? BELOW : 0);
}

ESTIMATE(expm1) {
  if (!is_finite(x)) return exactly(x < 0 ? -1 : x);
  return magnitude(x) < TINY * TINY ? linear(real(1), x) : exp_minus_one(x);
}

// sinh |x| for sign -1, cosh x for 1.
FUNCTION Estimate hyperbolic(double x, double sign) {
  int k;
  const Real part = exp_parts(real(capped(magnitude(x), EXP_REACH)), &k);
  const Real whole = plus_double(part, 1);
  if (k == 0 && sign < 0) return about(plus(part, over(part, whole)), -1);
  return about(plus(whole, over(real(sign * two_to(bounded(-2 * k, -200, 0))), whole)), k - 1);
}

ESTIMATE(sinh) {
  if (!is_finite(x)) return exactly(x);
  return magnitude(x) < TINY ? linear(real(1), x) : signed_as(hyperbolic(x, -1), x);
}

ESTIMATE(cosh) {
  if (!is_regular(x)) return exactly(x == 0 ? 1 : magnitude(x));
  return flagged(magnitude(x) < TINY ? about(real(1), 0) : hyperbolic(x, 1),
                 magnitude(x) < 1 ? ABOVE : 0);
}

ESTIMATE(tanh) {
  if (!is_finite(x)) return exactly(capped(x, 1));
  if (magnitude(x) < TINY) return linear(real(1), x);
  const Real grown = value_of(exp_minus_one(2 * capped(magnitude(x), 40)));
  return flagged(signed_as(about(over(grown, plus_double(grown, 2)), 0), x),
                 magnitude(x) > 1 ? BELOW : 0);
}

// log((1 + s) / (1 - s)), for |s| < 0.1716.
FUNCTION Real log_of_ratio(Real s) { return scaled_by(times(s, SERIES(ATANH, times(s, s))), 2); }

// log(a * 2^e) = result + k log 2, for a regular positive `a`.
FUNCTION Real log_parts(Real a, int e, double* k) {
  int binade;
  const double m = significand(a.hi, &binade);
  const bool high = m > 1.4142;
  const Real near_one = pair(high ? m / 2 : m, WIDE ? shifted(a.lo, -binade - (high ? 1 : 0)) : 0);
  *k = from_int(e + binade + (high ? 1 : 0));
  return log_of_ratio(over(plus_double(near_one, -1), plus_double(near_one, 1)));
}

// With its series cut and ten roundings, it is within LOG_ROUNDINGS * ROUNDOFF.
#define LOG_ROUNDINGS 32.0
FUNCTION Real logarithm(Real a, int e) {
  double k;
  const Real part = log_parts(a, e, &k);
  return plus(part, times(real(k), stored(LN_2)));
}

FUNCTION Real log_one_plus(Real a) {
  return magnitude(a.hi) < 0.29 ? log_of_ratio(over(a, plus_double(a, 2)))
                                : logarithm(plus_double(a, 1), 0);
}

FUNCTION bool log_is_special(double x) { return !is_regular(x) || x < 0 || x == 1; }
FUNCTION Estimate special_log(double x) {
  return exactly(x == 1 ? 0 : x == 0 ? -INFINITE : x < 0 ? NOT_A_NUMBER : x);
}

ESTIMATE(log) { return log_is_special(x) ? special_log(x) : about(logarithm(real(x), 0), 0); }
ESTIMATE(log2) {
  return log_is_special(x) ? special_log(x)
                           : about(times(logarithm(real(x), 0), stored(OVER_LN_2)), 0);
}
ESTIMATE(log10) {
  return log_is_special(x) ? special_log(x)
                           : about(times(logarithm(real(x), 0), stored(OVER_LN_10)), 0);
}

ESTIMATE(log1p) {
  if (!is_finite(x) || x <= -1) return special_log(x + 1);
  return magnitude(x) < TINY * TINY ? linear(real(1), x) : about(log_one_plus(real(x)), 0);
}

ESTIMATE(asinh) {
  if (!is_finite(x)) return exactly(x);
  const Real a = real(magnitude(x));
  if (a.hi < TINY) return linear(real(1), x);
  if (a.hi > 1 / TINY) return signed_as(about(logarithm(a, 1), 0), x);
  const Real square = times(a, a);
  return signed_as(
      about(log_one_plus(plus(a, over(square, plus_double(root(plus_double(square, 1)), 1)))), 0),
      x);
}

ESTIMATE(acosh) {
  if (!is_finite(x) || x <= 1) return exactly(x == 1 ? 0 : x < 1 ? NOT_A_NUMBER : x);
  if (x > 1 / TINY) return about(logarithm(real(x), 1), 0);
  const Real excess = plus_double(real(x), -1);
  return about(log_one_plus(plus(excess, root(times(excess, plus_double(real(x), 1))))), 0);
}

ESTIMATE(atanh) {
  const double a = magnitude(x);
  if (!(a < 1)) return exactly(a == 1 ? x * INFINITE : NOT_A_NUMBER);
  if (a < TINY) return linear(real(1), x);
  return signed_as(about(log_one_plus(over(real(2 * a), plus_double(real(-a), 1))), -1), x);
}

// |x|^y for numbers that are not NaN, with C's values at zero and infinity.
FUNCTION Estimate power(double x, Real y) {
  const double a = magnitude(x);
  if (a == 1 || y.hi == 0) return exactly(1);
  if (!is_regular(a) || !is_finite(y.hi)) return exactly((a > 1) == (y.hi > 0) ? INFINITE : 0);
  return exp_of_product(logarithm(real(a), 0), y, LOG_ROUNDINGS + 3);
}

ESTIMATE(pow) {
  if (x == 1 || y == 0) return exactly(1);
  if (is_nan(x) || is_nan(y) || (x < 0 && is_finite(x) && nearest(y) != y))
    return exactly(NOT_A_NUMBER);
  return signed_as(power(x, real(y)), is_odd_whole(y) ? x : 1);
}

ESTIMATE(powr) {
  const bool undefined =
      is_nan(x) || is_nan(y) || x < 0 || (y == 0 && !is_regular(x)) || (x == 1 && !is_finite(y));
  return undefined ? exactly(NOT_A_NUMBER) : power(x, real(y));
}

ESTIMATE(native_powr) { return flagged(estimate_powr(x, y, z, layout), x < 0 ? OUTSIDE : 0); }

ESTIMATE(rootn) {
  if (is_nan(x) || y == 0 || (x < 0 && !is_odd_whole(y))) return exactly(NOT_A_NUMBER);
  return signed_as(power(x, over(real(1), real(y))), is_odd_whole(y) ? x : 1);
}

ESTIMATE(cbrt) { return estimate_rootn(x, 3, z, layout); }
