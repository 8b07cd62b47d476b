// Random rounding in one type, which needs no wider one. clprec makes a copy for each type that a
// program uses, and fills in these words:
//
//   REAL, SCALAR     the type, and that of one lane
//   BITS, UNSIGNED   the signed and the unsigned integers of its size
//   WORDS, SINGLE    as many uints, and as many floats
//   EXPONENT_MASK    the bits of a lane's sign and exponent
//   HALF_WIDTH       half the bits of a lane
//   LEAST_NORMAL, LARGEST and EPSILON
//
// A choice depends on the exact value alone. So equal values round alike in all work-items and
// kernels, as they do in hardware. A run that draws afresh is the exception.
//
// Two like operations on floating-point numbers, side by side, make Clang pair them in a vector.
// PoCL can then no longer run work-items in vectors, and takes four times as long.

// Whether the value ends in eight zero bits. It is then hardly the result of a rounding.
CLPREC_INLINE BITS clprec_is_short_REAL(REAL x) { return (as_BITS(x) & (BITS)(0xff)) == (BITS)(0); }

// The value that is `steps` further from zero.
CLPREC_INLINE REAL clprec_step_REAL(REAL x, BITS steps) {
  return as_REAL((BITS)(as_BITS(x) + steps));
}

// The bits of a value's magnitude, folded into a word.
CLPREC_INLINE WORDS clprec_word_REAL(REAL x) {
  const BITS bits = as_BITS(fabs(x));
  return convert_WORDS((BITS)(bits ^ bits >> HALF_WIDTH));
}

// Each run adds another phase, so that the runs together cover the range evenly for every value.
CLPREC_INLINE WORDS clprec_hash_REAL(CLPREC_STATE, REAL x) {
  const WORDS hash = (clprec_word_REAL(x) ^ CLPREC_SEED) * 0x9e3779b1u;
  return (hash ^ hash >> 15) * 0x85ebca6bu + CLPREC_PHASE;
}

// From 0 to 1.
CLPREC_INLINE REAL clprec_unit_REAL(WORDS hash) {
  return convert_REAL(as_SINGLE(hash >> 9 | 0x3f800000u) - 1);
}

// A shaken run makes each inexact result up to 2^-7 larger or smaller, which shows what depends on
// it.
CLPREC_INLINE REAL clprec_shaken_REAL(CLPREC_STATE, REAL x, REAL unit) {
  return x * ((SCALAR)1 + unit * (SCALAR)(CLPREC_SHAKES ? CLPREC_SHAKEN_SIDE * 0x1p-7f : 0));
}

CLPREC_INLINE BITS clprec_is_finite_REAL(REAL x) { return fabs(x) <= (SCALAR)LARGEST; }

// Whether the values are at most a step apart.
CLPREC_INLINE BITS clprec_is_beside_REAL(REAL r, REAL x) {
  return as_UNSIGNED((BITS)(as_BITS(r) - as_BITS(x) + (BITS)(1))) < (UNSIGNED)(3);
}

// Rounds the exact value r + lost at random, by adding noise before the last rounding. The noise is
// one step wide, so the exact value is the mean. If `lost` is 0 or NaN, r stays.
//
// `stalls` says that r is beside an operand. The same choice would then come up again and again,
// and a sum would stall as it does in the plain run. So that choice is made afresh.
//
// A tiny loss would never show in a few runs, although a cancellation may magnify it. So some runs
// exaggerate it, and move the result by a whole step to either side:
// - Which runs do that depends on r alone, so a sum of many tiny terms soon comes to rest.
// - Where an operand is absorbed, half of the runs do, and the side depends on the loss. So
//   (x + a) - (x + b) moves too.
// - A short value moves one or two steps toward the exact one, since 3 + 1e-9 is not below 3 in any
//   arithmetic. All short values move in the same runs, so sqrt(4 + a) does not absorb the step.
CLPREC_INLINE REAL clprec_round_REAL(CLPREC_STATE, REAL r, REAL lost, BITS stalls) {
  // Below a power of two, the steps are half as long.
  const BITS inward = (as_BITS(r) ^ as_BITS(lost)) >> (2 * HALF_WIDTH - 1);
  const REAL step = as_REAL((BITS)((as_BITS(fabs(r)) + inward) & (BITS)(EXPONENT_MASK))) *
                    (SCALAR)(CLPREC_SHAKES ? 0x1p-7f : EPSILON);
  const BITS is_short = clprec_is_short_REAL(r);
  const WORDS of_r =
      ((convert_WORDS(is_short) != 0u ? (WORDS)(0) : clprec_word_REAL(r)) ^ CLPREC_SEED) *
      0x9e3779b1u;
  const WORDS of_exact = (of_r ^ of_r >> 15 ^ clprec_word_REAL(lost)) * 0x85ebca6bu;
  const WORDS fresh = (WORDS)(clprec_fresh_bits(clprec));
  const REAL draw =
      clprec_unit_REAL(of_exact + CLPREC_PHASE +
                       ((convert_WORDS(stalls) | CLPREC_DRAWS_AFRESH) != 0u ? fresh : (WORDS)(0)));

  const WORDS last_chosen = convert_WORDS(is_short) != 0u ? (WORDS)(clprec->short_phases)
                            : convert_WORDS(stalls) != 0u ? (WORDS)(0x7fffffffu)
                                                          : (WORDS)(clprec->tiny_phases);
  // A result that the draw moves gets no further step, which could undo that.
  const BITS is_drawn = fma(draw, step, fabs(lost)) >= step;
  const BITS is_chosen = convert_BITS(of_r + CLPREC_PHASE <= last_chosen) &
                         (fabs(lost) < step * (SCALAR)CLPREC_TINY) & ~is_drawn;
  const BITS side = convert_BITS(of_exact * clprec->factor > 0x7fffffffu);
  const REAL whole_steps = side ? (REAL)(1) : is_short ? (REAL)(2) : (REAL)(-1);
  const REAL noise = (is_chosen ? whole_steps : (REAL)(0)) + draw;
  const REAL direction = is_short ? lost : CLPREC_SHAKES ? r : lost;
  const REAL steps = noise * (SCALAR)CLPREC_SHAKEN_SIDE - (SCALAR)(CLPREC_SHAKES ? 0 : 0.5f);
  const REAL moved = r + fma(steps, copysign(step, direction), lost);
  // All others stay, or their noise could reach the shorter step below a power of two.
  const BITS moves = is_drawn | is_chosen | (BITS)(-CLPREC_SHAKES);
  return (fabs(lost) > (SCALAR)0) & (r != (SCALAR)0) & moves ? moved : r;
}

// The noise, in steps of a half, that rounds x to one. A half that is loaded, changed a little and
// stored again can stall, so each choice is fresh.
CLPREC_INLINE REAL clprec_noise_of_half_REAL(CLPREC_STATE, REAL x) {
  const WORDS hash = clprec_hash_REAL(clprec, x);
  const REAL side = convert_BITS(hash * clprec->factor > 0x7fffffffu) ? (REAL)(1) : (REAL)(-1);
  return clprec_unit_REAL(hash + clprec_fresh_bits(clprec)) - (SCALAR)0.5f +
         (clprec_unit_REAL(hash) < (SCALAR)CLPREC_TINY ? side : (REAL)(0));
}

// Gives `rounded`, unless r has overflowed or underflowed. Then it moves back, in every run but an
// unbiased one. `is_finite` and `is_nonzero` say that of the exact value. It moves one step or two,
// by the bits of its `operands`, so that results which tie at zero or infinity come apart.
CLPREC_INLINE REAL clprec_ranged_REAL(CLPREC_STATE, REAL rounded, REAL r, BITS is_finite,
                                      BITS is_nonzero, UNSIGNED operands) {
  const WORDS second = clprec_word_REAL(as_REAL(operands)) * clprec->factor >> 31;
  const BITS step = convert_BITS(second + 1u) & (BITS)(CLPREC_IS_UNBIASED ? 0 : -1);
  return (fabs(r) > (SCALAR)LARGEST) & is_finite         ? clprec_step_REAL(r, -step)
         : (fabs(r) < (SCALAR)LEAST_NORMAL) & is_nonzero ? clprec_step_REAL(r, step)
                                                         : rounded;
}

// Knuth's TwoSum: what r, the rounded x + y, lost.
CLPREC_INLINE REAL clprec_lost_of_sum_REAL(REAL x, REAL y, REAL r) {
  const REAL of_y = r - x;
  return (x - (r - of_y)) + (y - of_y);
}

// In the next four, an infinite operand or a division by zero makes the loss, or a part of it, NaN.
// An overflow makes that infinite.
CLPREC_INLINE REAL clprec_sum_REAL(CLPREC_STATE, REAL x, REAL y) {
  const REAL r = x + y;
  const BITS stalls = clprec_is_beside_REAL(r, x) | clprec_is_beside_REAL(r, y);
  const REAL of_y = y - (r - x);
  return clprec_ranged_REAL(clprec,
                            clprec_round_REAL(clprec, r, clprec_lost_of_sum_REAL(x, y, r), stalls),
                            r, of_y == of_y, (BITS)(0), as_UNSIGNED(x) ^ as_UNSIGNED(y));
}

CLPREC_INLINE REAL clprec_product_REAL(CLPREC_STATE, REAL x, REAL y) {
  const REAL r = x * y;
  const REAL lost = fma(x, y, -r);
  const BITS stalls = clprec_is_beside_REAL(r, x) | clprec_is_beside_REAL(r, y);
  return clprec_ranged_REAL(clprec, clprec_round_REAL(clprec, r, lost, stalls), r, lost == lost,
                            (x != (SCALAR)0) & (y != (SCALAR)0), as_UNSIGNED(x) + as_UNSIGNED(y));
}

CLPREC_INLINE REAL clprec_quotient_REAL(CLPREC_STATE, REAL x, REAL y) {
  const REAL r = x / y;
  const REAL lost = fma(-r, y, x) / y;
  return clprec_ranged_REAL(clprec, clprec_round_REAL(clprec, r, lost, clprec_is_beside_REAL(r, x)),
                            r, lost == lost, (x != (SCALAR)0) & (lost == lost),
                            as_UNSIGNED(x) - as_UNSIGNED(y));
}

// x * y + z, rounded once. A device that rounds the product too shows that in its plain run.
CLPREC_INLINE REAL clprec_fused_REAL(CLPREC_STATE, REAL x, REAL y, REAL z) {
  const REAL r = fma(x, y, z);
  const REAL rest = z - r;
  const REAL of_product = fma(x, y, rest);
  const REAL lost = of_product + clprec_lost_of_sum_REAL(z, -r, rest);
  const BITS stalls =
      clprec_is_beside_REAL(r, x) | clprec_is_beside_REAL(r, y) | clprec_is_beside_REAL(r, z);
  return clprec_ranged_REAL(
      clprec, clprec_round_REAL(clprec, r, lost, stalls), r, of_product == of_product,
      (z == (SCALAR)0) & (x != (SCALAR)0) & (y != (SCALAR)0), as_UNSIGNED(x) + as_UNSIGNED(y));
}

// A number that was rounded before the kernel saw it moves by a step in half of the runs.
CLPREC_INLINE REAL clprec_given_REAL(CLPREC_STATE, REAL x) {
  const uint fresh = CLPREC_IS_UNBIASED ? clprec_fresh_bits(clprec) : 0;
  const REAL unit = clprec_unit_REAL(clprec_hash_REAL(clprec, x) + fresh);
  const BITS steps = unit < (SCALAR)0.25f  ? (BITS)(-1)
                     : unit < (SCALAR)0.5f ? (BITS)(1)
                                           : (BITS)(0);
  const BITS is_whole = (x == rint(x)) & (fabs(x) * (SCALAR)EPSILON < (SCALAR)2);
  const BITS is_ordinary = (fabs(x) > (SCALAR)LEAST_NORMAL) & (fabs(x) < (SCALAR)LARGEST);
  const REAL moved = clprec_shaken_REAL(clprec, clprec_step_REAL(x, steps), unit);
  return is_whole | clprec_is_short_REAL(x) ? x : is_ordinary ? moved : x;
}

// A stand-in for a loss that no type shows. It differs with x, so that results which tie at a
// function's limit come apart.
CLPREC_INLINE REAL clprec_tiny_loss_REAL(CLPREC_STATE, REAL r, REAL x) {
  const SCALAR part = CLPREC_IS_UNBIASED ? 0 : -EPSILON / 128;
  return r * (part + part * clprec_unit_REAL(clprec_word_REAL(x) * 0x9e3779b1u));
}

// What r, a built-in's result for x, has lost. Even a wider type takes cos(1e-10) for 1 and
// sin(1e-10) for 1e-10, so such a result is given a tiny loss.
CLPREC_INLINE REAL clprec_unseen_loss_REAL(CLPREC_STATE, REAL r, REAL x, REAL lost) {
  const BITS is_suspect = (lost == (SCALAR)0) & ((fabs(r) == (SCALAR)1) | (r == x));
  return is_suspect & (clprec_is_short_REAL(x) == (BITS)(0)) ? clprec_tiny_loss_REAL(clprec, r, x)
                                                             : lost;
}

// A function that saturates, as tanh does, is exact only at such an x.
CLPREC_INLINE BITS clprec_is_zero_or_infinite_REAL(REAL x) {
  return (x == (SCALAR)0) | (fabs(x) > (SCALAR)LARGEST);
}

// What a function that can overflow or underflow gives for x and y, whose plain result is r. Even a
// wider type takes exp(-800) for 0.
CLPREC_INLINE REAL clprec_ranged_call_REAL(CLPREC_STATE, REAL rounded, REAL r, REAL x, REAL y) {
  const BITS is_inexact =
      (clprec_is_zero_or_infinite_REAL(x) == (BITS)(0)) & clprec_is_finite_REAL(y);
  return clprec_ranged_REAL(clprec, rounded, r, is_inexact, is_inexact,
                            as_UNSIGNED(x) + as_UNSIGNED(y));
}

// What a function that saturates has lost. tanh(30) has one, although both numbers are whole.
CLPREC_INLINE REAL clprec_saturated_loss_REAL(CLPREC_STATE, REAL r, REAL x, REAL lost) {
  return (lost == (SCALAR)0) & (clprec_is_zero_or_infinite_REAL(x) == (BITS)(0))
             ? clprec_tiny_loss_REAL(clprec, r, x)
             : lost;
}

// Whether r, a built-in's result for x, stays since the run is unbiased. It may be a limit of the
// function, as 1 is for cos, and x is for the sine of a tiny x.
CLPREC_INLINE BITS clprec_keeps_limit_REAL(CLPREC_STATE, REAL r, REAL x) {
  return (clprec_is_short_REAL(r) | (r == x)) & (BITS)(-CLPREC_IS_UNBIASED);
}

// The result of a built-in whose exact value is unknown moves by one or two steps. A short one only
// moves toward zero, since it may be the function's limit, as 1 is for cos. Its choice depends on
// the operand x, so that ties at that limit come apart.
CLPREC_INLINE REAL clprec_unsure_REAL(CLPREC_STATE, REAL r, REAL x) {
  const REAL unit = clprec_unit_REAL(clprec_hash_REAL(clprec, clprec_is_short_REAL(r) ? x : r));
  const BITS size = fabs(unit - (SCALAR)0.5f) > (SCALAR)0.375f ? (BITS)(2) : (BITS)(1);
  const BITS outward = clprec_is_short_REAL(r) ? (BITS)(0) : size;
  const REAL moved = clprec_step_REAL(r, unit < (SCALAR)0.5f ? (BITS)(-size) : outward);
  return (fabs(r) > (SCALAR)LEAST_NORMAL) & (fabs(r) < (SCALAR)LARGEST)
             ? clprec_shaken_REAL(clprec, moved, unit)
             : r;
}

// The noise does not depend on the value, so a run with the opposite amplitude gets the opposite
// noise. A whole or very short result stays, since it may be an index or a flag. Shaken noise has
// one sign, so that it does not cancel in a mean.
CLPREC_INLINE REAL clprec_with_noise_REAL(CLPREC_STATE, REAL r, float width) {
  const REAL noise =
      clprec_unit_REAL((WORDS)(clprec_fresh_bits(clprec))) - (SCALAR)(CLPREC_SHAKES ? 0 : 0.5f);
  const BITS is_short = (as_BITS(r) & (BITS)(HALF_WIDTH == 8 ? 0xff : 0xfff)) == (BITS)(0);
  const BITS is_whole = (r == rint(r)) & (fabs(r) * (SCALAR)EPSILON < (SCALAR)2);
  return is_short | is_whole ? r : r + r * (noise * (SCALAR)width);
}

// A half would absorb a float's noise. It gets a quarter as many of its own ulps, and never so many
// that its sign could change. Shaken noise has the same width in every type.
CLPREC_INLINE REAL clprec_amplified_as_half_REAL(CLPREC_STATE, REAL r) {
  const float width = CLPREC_AMPLITUDE * (CLPREC_SHAKES ? 1 : 0x1p11f);
  return clprec_with_noise_REAL(clprec, r, clamp(width, -1.0f, 1.0f));
}

CLPREC_INLINE REAL clprec_amplified_REAL(CLPREC_STATE, REAL r) {
  const float width =
      CLPREC_AMPLITUDE * (HALF_WIDTH == 32 && !CLPREC_SHAKES ? fabs(CLPREC_AMPLITUDE) : 1);
  return HALF_WIDTH == 8 ? clprec_amplified_as_half_REAL(clprec, r)
                         : clprec_with_noise_REAL(clprec, r, width);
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
