// Random rounding in one type, which needs no wider one. clprec makes a copy for each type that a
// program uses, and fills in these words:
//
//   REAL, SCALAR     the type, and that of one lane
//   BITS             the signed integers of its size
//   WORDS, SINGLE    as many uints, and as many floats
//   HALF_WIDTH       half the bits of a lane
//   LEAST_NORMAL, LARGEST and EPSILON
//
// A choice depends on the value alone. So equal values round alike in all work-items and kernels,
// as they do in hardware.

// Whether the value ends in eight zero bits. It is then hardly the result of a rounding.
CLPREC_INLINE BITS clprec_is_short_REAL(REAL x) { return (as_BITS(x) & (BITS)(0xff)) == (BITS)(0); }

// The value that is `steps` further from zero.
CLPREC_INLINE REAL clprec_step_REAL(REAL x, BITS steps) {
  return as_REAL((BITS)(as_BITS(x) + steps));
}

// Each run adds another phase, so that the runs together cover the range evenly for every value.
CLPREC_INLINE WORDS clprec_hash_REAL(CLPREC_STATE, REAL x) {
  const BITS bits = as_BITS(fabs(x));
  const WORDS hash = (convert_WORDS((BITS)(bits ^ bits >> HALF_WIDTH)) ^ CLPREC_SEED) * 0x9e3779b1u;
  return (hash ^ hash >> 15) * 0x85ebca6bu + CLPREC_PHASE;
}

// From 0 to 1.
CLPREC_INLINE REAL clprec_unit_REAL(WORDS hash) {
  return convert_REAL(convert_SINGLE(hash >> 8) * 0x1p-24f);
}

// A shaken run makes each inexact result up to 2^-7 larger, which shows what depends on it.
CLPREC_INLINE REAL clprec_shaken_REAL(CLPREC_STATE, REAL x, REAL unit) {
  return x * ((SCALAR)1 + unit * (SCALAR)(CLPREC_SHAKES ? 0x1p-7f : 0));
}

// Chooses among a result `r` and its neighbours. The exact value is `loss` from r, on the side of
// `toward`. Going there with a chance in proportion to that makes the exact value the mean.
//
// A tiny loss would never show in a few runs, although a cancellation may magnify it. So the chance
// is at least one run's share, and a chance of going `away` keeps the mean. A short value never
// goes away, since 3 + 1e-9 is not below 3 in any arithmetic.
//
// If the operation changes an operand by less than a step, the same choice would come up again and
// again, and a sum would stall as it does in the plain run. So that choice is made afresh.
CLPREC_INLINE REAL clprec_choose_REAL(CLPREC_STATE, REAL r, REAL loss, REAL toward, REAL away,
                                      REAL change) {
  const WORDS hash = clprec_hash_REAL(clprec, r);
  clprec->stream = clprec->stream * 747796405u + 2891336453u;
  const REAL gap = fabs(toward - r);
  const REAL unit = clprec_unit_REAL(hash);
  const REAL drawn = unit * gap;
  const REAL added = gap * (SCALAR)(1.0f / (float)CLPREC_STRATA) - loss;
  const REAL afresh = clprec_unit_REAL(hash + clprec->stream) * gap;
  const REAL chance = change <= gap ? afresh : added > (SCALAR)0 ? drawn - added : drawn;
  const REAL unless_toward = clprec_is_short_REAL(r) ? r : gap - drawn < added ? away : r;
  return clprec_shaken_REAL(clprec, (drawn < added) | (chance < loss) ? toward : unless_toward,
                            unit);
}

// The exact value is r + lost. If `lost` is 0 or NaN, r stays. An infinite `lost` always moves it.
CLPREC_INLINE REAL clprec_round_REAL(CLPREC_STATE, REAL r, REAL lost, REAL change) {
  const REAL loss = fabs(lost);
  const BITS outward = (as_BITS(r) ^ as_BITS(lost)) < (BITS)(0) ? (BITS)(-1) : (BITS)(1);
  // An exact zero is common, and its neighbours would take a processor's slow path.
  const REAL safe = loss > (SCALAR)0 ? r : (REAL)(1);
  const REAL toward = clprec_step_REAL(safe, outward);
  const REAL chosen =
      clprec_choose_REAL(clprec, safe, loss, toward, clprec_step_REAL(safe, -outward), change);
  return loss > (SCALAR)LARGEST ? toward : loss > (SCALAR)0 ? chosen : r;
}

// What `r` lost, which is infinite if r left the range although `a` and `b` are finite and not 0.
CLPREC_INLINE REAL clprec_beyond_REAL(REAL r, REAL lost, REAL a, REAL b) {
  const REAL infinite = copysign((REAL)(INFINITY), r);
  const REAL beyond = fabs(r) < (SCALAR)LEAST_NORMAL ? infinite
                      : fabs(r) > (SCALAR)LARGEST    ? -infinite
                                                     : lost;
  return (a != (SCALAR)0) & (b != (SCALAR)0) & (fabs(a) <= (SCALAR)LARGEST) &
                 (fabs(b) <= (SCALAR)LARGEST)
             ? beyond
             : (REAL)(0);
}

CLPREC_INLINE REAL clprec_least_REAL(REAL a, REAL b) {
  return fabs(a) < fabs(b) ? fabs(a) : fabs(b);
}

// Knuth's TwoSum: what r, the rounded x + y, lost.
CLPREC_INLINE REAL clprec_lost_of_sum_REAL(REAL x, REAL y, REAL r) {
  const REAL of_y = r - x;
  return (x - (r - of_y)) + (y - of_y);
}

// As clprec_round, if `lost` may exceed half a step, as after a division that is 2 ulp off.
CLPREC_INLINE REAL clprec_mend_REAL(CLPREC_STATE, REAL r, REAL lost, REAL change) {
  const BITS is_ordinary = (fabs(lost) > (SCALAR)0) & (fabs(lost) <= (SCALAR)LARGEST);
  const REAL nearest = is_ordinary ? r + lost : r;
  return clprec_round_REAL(clprec, nearest, is_ordinary ? (r - nearest) + lost : lost, change);
}

CLPREC_INLINE REAL clprec_sum_REAL(CLPREC_STATE, REAL x, REAL y) {
  const REAL r = x + y;
  return clprec_round_REAL(clprec, r, clprec_lost_of_sum_REAL(x, y, r), clprec_least_REAL(x, y));
}

CLPREC_INLINE REAL clprec_product_REAL(CLPREC_STATE, REAL x, REAL y) {
  const REAL r = x * y;
  return clprec_round_REAL(clprec, r, clprec_beyond_REAL(r, fma(x, y, -r), x, y),
                           clprec_least_REAL(r - x, r - y));
}

CLPREC_INLINE REAL clprec_quotient_REAL(CLPREC_STATE, REAL x, REAL y) {
  const REAL r = x / y;
  return clprec_mend_REAL(clprec, r, clprec_beyond_REAL(r, fma(-r, y, x) / y, x, y), fabs(r - x));
}

// x * y + z, rounded once. A device that rounds the product too shows that in its plain run.
CLPREC_INLINE REAL clprec_fused_REAL(CLPREC_STATE, REAL x, REAL y, REAL z) {
  const REAL p = x * y;
  const REAL r = p + z;
  const REAL lost = fma(x, y, -p) + clprec_lost_of_sum_REAL(p, z, r);
  return clprec_mend_REAL(clprec, r, z == (SCALAR)0 ? clprec_beyond_REAL(p, lost, x, y) : lost,
                          clprec_least_REAL(p, clprec_least_REAL(r - x, r - y)));
}

// A number that was rounded before the kernel saw it moves by a step in half of the runs.
CLPREC_INLINE REAL clprec_given_REAL(CLPREC_STATE, REAL x) {
  const REAL unit = clprec_unit_REAL(clprec_hash_REAL(clprec, x));
  const BITS steps = unit < (SCALAR)0.25f  ? (BITS)(-1)
                     : unit < (SCALAR)0.5f ? (BITS)(1)
                                           : (BITS)(0);
  const BITS is_whole = (x == rint(x)) & (fabs(x) * (SCALAR)EPSILON < (SCALAR)2);
  const BITS is_ordinary = (fabs(x) > (SCALAR)LEAST_NORMAL) & (fabs(x) < (SCALAR)LARGEST);
  const REAL moved = clprec_shaken_REAL(clprec, clprec_step_REAL(x, steps), unit);
  return is_whole | clprec_is_short_REAL(x) ? x : is_ordinary ? moved : x;
}

// The result of a built-in whose exact value is unknown moves by one or two steps. A short one only
// moves toward zero, since it may be the function's limit, as 1 is for cos.
CLPREC_INLINE REAL clprec_unsure_REAL(CLPREC_STATE, REAL r) {
  const REAL unit = clprec_unit_REAL(clprec_hash_REAL(clprec, r));
  const BITS size = fabs(unit - (SCALAR)0.5f) > (SCALAR)0.375f ? (BITS)(2) : (BITS)(1);
  const BITS outward = clprec_is_short_REAL(r) ? (BITS)(0) : size;
  const REAL moved = clprec_step_REAL(r, unit < (SCALAR)0.5f ? (BITS)(-size) : outward);
  return (fabs(r) > (SCALAR)LEAST_NORMAL) & (fabs(r) < (SCALAR)LARGEST)
             ? clprec_shaken_REAL(clprec, moved, unit)
             : r;
}

CLPREC_INLINE REAL clprec_flushed_REAL(CLPREC_STATE, REAL x) {
  return fabs(x) < (SCALAR)(CLPREC_FLUSHES ? LEAST_NORMAL : 0) ? x * (SCALAR)0 : x;
}

// The result of an imagined device that errs by `ulps` and by `absolute`. In the second pair of
// devices, all magnitudes err one way. From the fifth, each value has its own side.
CLPREC_INLINE REAL clprec_stray_REAL(CLPREC_STATE, uint site, REAL r, REAL ulps, REAL absolute) {
  const uint pair = CLPREC_DEVICE / 2;
  const REAL step = clprec_step_REAL(fabs(r), (BITS)(1)) - fabs(r);
  const REAL error = (r == (SCALAR)0 ? absolute : ulps * step + absolute) *
                     (SCALAR)clprec_device_side(clprec, site);
  const REAL by_value = clprec_unit_REAL(clprec_hash_REAL(clprec, r)) - (SCALAR)0.5f;
  const REAL side = pair == 1 ? r : pair < 4 ? (REAL)(1) : by_value;
  return fabs(r) < (SCALAR)LARGEST ? r + (side < (SCALAR)0 ? -error : error) : r;
}
