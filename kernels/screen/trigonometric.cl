// The estimates of the trigonometric functions and their inverses.

// An angle of `quarters` right angles and `rest` radians, with |rest| a little over pi/4 at most.
typedef struct {
  Real rest;
  int quarters;
  // The relative error that the reduction left in `rest`.
  double margin;
} Angle;

// Payne and Hanek's reduction. Row j of the table is 2^(8j) * 2/pi modulo 4, to 159 bits, and
// serves where x / 2^(8j) is an integer.
FUNCTION Angle in_radians(double x) {
  Angle angle = {real(x), 0, 0};
  if (magnitude(x) < 0.78) return angle;
  const int row = bounded((exponent_of(x) - (WIDE ? 52 : 23)) >> 3, 0, 121);
  const double whole = x * two_to(-8 * row);
  const Real first = exact_product(whole, QUARTER_TURNS[3 * row]);
  const Real second = exact_product(whole, QUARTER_TURNS[3 * row + 1]);
  const double high = WIDE ? first.hi - 4 * nearest(first.hi / 4) : first.hi;
  const double quarters = nearest(high + (first.lo + second.hi));
  const Real low =
      WIDE ? plus_double(plus_double(second, first.lo), whole * QUARTER_TURNS[3 * row + 2])
           : real(first.lo + second.hi);
  const Real fraction = plus(low, WIDE ? exact_sum(high, -quarters) : real(high - quarters));
  angle.rest = times(fraction, scaled_by(stored(PI), 0.5));
  angle.quarters = to_int(quarters);
  // `low` is below 2^11, or 2^-19, and has two roundings. The power of two is at most |fraction|.
  angle.margin = (WIDE ? 0x1p-90 : 0x1p-70) * two_to(bounded(-exponent_of(fraction.hi), 0, 200));
  return angle;
}

// This reduction is exact.
FUNCTION Angle in_half_turns(double x) {
  const double within_a_turn = x - 2 * nearest(x / 2);
  const double quarters = nearest(2 * within_a_turn);
  const Angle angle = {times(real(within_a_turn - quarters / 2), stored(PI)), to_int(quarters), 0};
  return angle;
}

// `more` is 0 for the sine and 1 for the cosine.
FUNCTION Estimate sine(Angle angle, int more) {
  const int quarters = angle.quarters + more;
  const Real square = times(angle.rest, angle.rest);
  const bool near_peak = (quarters & 1) != 0;
  Estimate result =
      about(near_peak ? SERIES(COS, square) : times(angle.rest, SERIES(SIN, square)), 0);
  if (!near_peak) result.margin += angle.margin;
  return flagged(signed_as(result, (quarters & 2) != 0 ? -1 : 1), near_peak ? BELOW : 0);
}

FUNCTION Estimate tangent(Angle angle) {
  const Real square = times(angle.rest, angle.rest);
  const Real rise = times(angle.rest, SERIES(SIN, square));
  const Real run = SERIES(COS, square);
  const bool near_pole = (angle.quarters & 1) != 0;
  Estimate result = about(over(near_pole ? minus(run) : rise, near_pole ? rise : run), 0);
  result.margin += 2 * angle.margin;
  return result;
}

FUNCTION Estimate just_below_one(double x) {
  return x == 0 ? exactly(1) : flagged(about(real(1), 0), BELOW);
}

ESTIMATE(sin) {
  if (!is_finite(x)) return exactly(NOT_A_NUMBER);
  return magnitude(x) < TINY ? linear(real(1), x) : sine(in_radians(x), 0);
}

ESTIMATE(cos) {
  if (!is_finite(x)) return exactly(NOT_A_NUMBER);
  return magnitude(x) < TINY ? just_below_one(x) : sine(in_radians(x), 1);
}

ESTIMATE(tan) {
  if (!is_finite(x)) return exactly(NOT_A_NUMBER);
  return magnitude(x) < TINY ? linear(real(1), x) : tangent(in_radians(x));
}

FUNCTION int reduced_domain(double x) {
  return is_finite(x) && magnitude(x) > 0x1p16 ? OUTSIDE : 0;
}
ESTIMATE(reduced_sin) { return flagged(estimate_sin(x, y, z, layout), reduced_domain(x)); }
ESTIMATE(reduced_cos) { return flagged(estimate_cos(x, y, z, layout), reduced_domain(x)); }
ESTIMATE(reduced_tan) { return flagged(estimate_tan(x, y, z, layout), reduced_domain(x)); }

FUNCTION Estimate sine_of_half_turns(double x) {
  if (magnitude(x) < TINY / 4) return linear(stored(PI), x);
  const Angle angle = in_half_turns(x);
  if (angle.rest.hi != 0) return sine(angle, 0);
  if ((angle.quarters & 1) == 0) return flagged(exactly(turned(0, x)), PRESCRIBED);
  return exactly((angle.quarters & 2) != 0 ? -1 : 1);
}

ESTIMATE(sinpi) { return is_finite(x) ? sine_of_half_turns(x) : exactly(NOT_A_NUMBER); }

ESTIMATE(cospi) {
  if (!is_finite(x)) return exactly(NOT_A_NUMBER);
  if (magnitude(x) < TINY / 4) return just_below_one(x);
  const Angle angle = in_half_turns(x);
  if (angle.rest.hi != 0) return sine(angle, 1);
  if ((angle.quarters & 1) != 0) return flagged(exactly(0), PRESCRIBED);
  return exactly((angle.quarters & 2) != 0 ? -1 : 1);
}

ESTIMATE(tanpi) {
  if (!is_finite(x)) return exactly(NOT_A_NUMBER);
  if (magnitude(x) < TINY / 4) return linear(stored(PI), x);
  const Angle angle = in_half_turns(x);
  if (is_odd_whole(4 * x))
    return exactly((angle.quarters & 1) != 0 ? -turned(1, angle.rest.hi)
                                             : turned(1, angle.rest.hi));
  if (angle.rest.hi != 0) return tangent(angle);
  const double value = (angle.quarters & 1) != 0 ? INFINITE : turned(0, x);
  return flagged(exactly((angle.quarters & 2) != 0 ? -value : value), PRESCRIBED);
}

// The angle of the point (run, rise), from 0 to pi, for rise >= 0. Neither is near the ends of
// double's range, and one is not zero.
FUNCTION Real angle_of(Real rise, Real run) {
  const Real width = turned_by(run, run.hi);
  const bool steep = rise.hi > width.hi;
  const Real a = steep ? width : rise;
  const Real b = steep ? rise : width;
  // The nearest of the slopes k/4 leaves a tangent of at most 1/8.
  const int k = to_int(4 * a.hi / b.hi);
  const Real slope = real(from_int(k) / 4);
  const Real s = over(plus(a, minus(times(slope, b))), plus(b, times(slope, a)));
  const Real flat =
      plus(stored(ATAN_OF_QUARTERS + 2 * k), times(s, SERIES(ATANH, minus(times(s, s)))));
  const Real base = scaled_by(stored(PI), steep ? 0.5 : has_sign(run.hi) ? 1 : 0);
  return plus(base, steep != has_sign(run.hi) ? minus(flat) : flat);
}

// atan2(y, x), in radians or in half-turns.
FUNCTION Estimate arctangent(double y, double x, bool half_turns) {
  if (is_nan(x) || is_nan(y)) return exactly(NOT_A_NUMBER);
  const Real unit = half_turns ? stored(OVER_PI) : real(1);
  if (!is_regular(x) || !is_regular(y)) {
    const double from_axis = y == 0 || is_finite(y) > is_finite(x) ? 0 : is_finite(x) ? 0.5 : 0.25;
    const double turns = turned(has_sign(x) ? 1 - from_axis : from_axis, y);
    return half_turns || turns == 0 ? exactly(turns) : about(times(real(turns), stored(PI)), 0);
  }
  int ey, ex;
  const double my = magnitude(significand(y, &ey));
  const double mx = significand(x, &ex);
  if (x > 0 && ey - ex < -60)
    return signed_as(about(times(unit, over(real(my), real(mx))), ey - ex), y);
  const Estimate result =
      about(times(unit, angle_of(real(my * two_to(bounded(ey - ex, -200, 200))), real(mx))), 0);
  // Next to a right or a straight angle.
  const int side = ey - ex > 4 ? (x > 0 ? BELOW : ABOVE) : ey - ex < -4 && x < 0 ? BELOW : 0;
  return flagged(signed_as(result, y), half_turns ? side : 0);
}

ESTIMATE(atan) { return arctangent(x, 1, false); }
ESTIMATE(atanpi) { return arctangent(x, 1, true); }
ESTIMATE(atan2) { return arctangent(x, y, false); }
ESTIMATE(atan2pi) { return arctangent(x, y, true); }

// sqrt(1 - x^2).
FUNCTION Real other_leg(double x) {
  return root(times(plus_double(real(-x), 1), plus_double(real(x), 1)));
}

FUNCTION Estimate arcsine(double x, Real unit) {
  if (!(magnitude(x) <= 1)) return exactly(NOT_A_NUMBER);
  if (magnitude(x) < TINY) return linear(unit, x);
  return signed_as(about(times(unit, angle_of(real(magnitude(x)), other_leg(x))), 0), x);
}

FUNCTION Estimate arccosine(double x, Real unit) {
  if (!(magnitude(x) <= 1) || x == 1) return exactly(x == 1 ? 0 : NOT_A_NUMBER);
  const double run = magnitude(x) < TINY * TINY ? 0 : x;
  return about(times(unit, angle_of(other_leg(run), real(run))), 0);
}

ESTIMATE(asin) { return arcsine(x, real(1)); }
ESTIMATE(asinpi) { return arcsine(x, stored(OVER_PI)); }
ESTIMATE(acos) { return arccosine(x, real(1)); }
ESTIMATE(acospi) {
  if (x == 0) return exactly(0.5);
  return flagged(arccosine(x, stored(OVER_PI)), magnitude(x) > 0.5 ? 0 : x > 0 ? BELOW : ABOVE);
}
