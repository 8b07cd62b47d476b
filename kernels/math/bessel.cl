// The estimates of the Bessel functions of orders 0 and 1. They need the wide level. Both methods
// have an absolute error, so each estimate widens its own margin near a root.

FUNCTION Estimate with_absolute_error(Real value, double error) {
  Estimate result = about(value, 0);
  result.margin += error / magnitude(value.hi);
  return flagged(result, result.margin < 0x1p-20 ? 0 : UNKNOWN);
}

// The power series of DLMF 10.2.2 and 10.8.1, for x > 0. With t(k) = (-x^2/4)^k / (k! (k + n)!),
// J is (x/2)^n sum t(k), and Y is 2/pi ((x/2)^n sum t(k) w(k) - n/x), where w(k) is
// log(x/2) + Euler's constant less the mean of the harmonic numbers of k and k + n.
FUNCTION Estimate bessel_near_zero(int n, bool second_kind, double x) {
  const Real ratio = scaled_by(times(real(x), real(x)), -0.25);
  Real weight = real(1);
  if (second_kind)
    weight = plus_scalar(plus(fine_logarithm(real(x), -1), stored(EULER)), n == 0 ? 0 : -0.5);
  Real term = real(n == 0 ? 1 : x / 2);
  Real sum = second_kind && n == 1 ? over(real(-1), real(x)) : real(0);
  double size = magnitude(sum.hi);
  double k = 0;
  // The terms alternate, and have long been shrinking when the loop ends.
  NOT_UNROLLED do {
    sum = plus(sum, times(term, weight));
    size += magnitude(term.hi) * (magnitude(weight.hi) + 1);
    k += 1;
    const Real product = real(k * (k + from_int(n)));
    term = over(times(term, ratio), product);
    if (second_kind) weight = plus(weight, over(real(n == 0 ? -k : -k - 0.5), product));
  }
  while (magnitude(term.hi) > size * ROUNDOFF);
  // A term has two roundings for each of those before it, and so has its weight and the sum.
  const double error = size * ((LOG_ROUNDINGS + 6 * k) * ROUNDOFF);
  return with_absolute_error(second_kind ? times(sum, scaled_by(stored(OVER_PI), 2)) : sum, error);
}

// Hankel's expansions, DLMF 10.17.3 and 10.17.4. Each of the sums P and Q errs by less than its
// first term left out, and the terms shrink until k is 2x.
FUNCTION Estimate bessel_far_out(int n, bool second_kind, double x, Layout layout) {
  const double size = capped(x, 0x1p200);
  Real p = real(1);
  Real q = real(0);
  Real term = real(1);
  NOT_UNROLLED for (int k = 1; from_int(k) < 2 * size && magnitude(term.hi) > MARGIN / 256; ++k) {
    const double factor = from_int(4 * n - (2 * k - 1) * (2 * k - 1));
    term = over(times(term, real((k & 1) != 0 ? factor : -factor)),
                exact_product(from_int(8 * k), size));
    if ((k & 1) != 0) q = plus(q, term);
    if ((k & 1) == 0) p = plus(p, term);
  }
  // The phase is x less an odd number of eighths of a turn, so its sine and cosine are sums of
  // those of x, over sqrt(2). Y lags J by a right angle, as order 1 does order 0.
  Angle angle = in_radians(x);
  angle.quarters -= n + (second_kind ? 1 : 0);
  const Real s = value_of(sine(angle, 0));
  const Real c = value_of(sine(angle, 1));
  const Real wave = plus(times(p, plus(c, s)), times(q, plus(c, minus(s))));
  Estimate result = with_absolute_error(wave, 4 * magnitude(term.hi) + MARGIN / 2);
  const Estimate amplitude = estimate_rsqrt(x, 0, 0, layout);
  result.exponent = amplitude.exponent;
  return multiplied(result, times(pair(amplitude.hi, amplitude.lo), stored(OVER_ROOT_PI)));
}

// The errors of the two methods meet near 22, at about 2^-62.
FUNCTION Estimate bessel(int n, bool second_kind, double x, Layout layout) {
  return x < 22 ? bessel_near_zero(n, second_kind, x) : bessel_far_out(n, second_kind, x, layout);
}

ESTIMATE(j0) {
  if (!is_finite(x)) return exactly(is_nan(x) ? x : 0);
  return magnitude(x) < TINY ? just_below_one(x) : bessel(0, false, magnitude(x), layout);
}

ESTIMATE(j1) {
  if (!is_finite(x)) return exactly(is_nan(x) ? x : turned(0, x));
  if (magnitude(x) < TINY) return flagged(linear(real(0.5), x), BELOW);
  return signed_as(bessel(1, false, magnitude(x), layout), x);
}

FUNCTION Estimate special_of_second_kind(double x) {
  return exactly(x == 0 ? -INFINITE : x > 0 ? 0 : NOT_A_NUMBER);
}

ESTIMATE(y0) {
  return x > 0 && is_finite(x) ? bessel(0, true, x, layout) : special_of_second_kind(x);
}

ESTIMATE(y1) {
  if (!(x > 0 && is_finite(x))) return special_of_second_kind(x);
  if (x > TINY * TINY) return bessel(1, true, x, layout);
  int e;
  const double m = significand(x, &e);
  return about(over(stored(OVER_PI), real(-m)), 1 - e);
}
