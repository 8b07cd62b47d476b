// The working precision: plain double for half and float, and with WIDE a pair of doubles.
//
// ROUNDOFF bounds the relative error of one operation: 2^-53, or for pairs 2^-102 (Joldes, Muller
// and Popescu, "Tight and rigorous error bounds for basic building blocks of double-word
// arithmetic", 2017). A series leaves out less than 2^-49 or 2^-80 of its sum, and its terms in
// plain double add as much. No estimate has more than four series and 100 roundings, counting each
// as often as cancellation magnifies it, which MARGIN covers. One that can cancel more widens its
// own margin.

#undef ROUNDOFF
#undef MARGIN
#undef TINY
#define ROUNDOFF (WIDE ? 0x1p-102 : 0x1p-53)
#define MARGIN (WIDE ? 0x1p-75 : 0x1p-45)
// The square of a smaller number is lost in the margin.
#define TINY (WIDE ? 0x1p-40 : 0x1p-25)

// Without WIDE, `lo` stays zero and costs nothing.
typedef struct {
  double hi;
  double lo;
} Real;

FUNCTION Real pair(double hi, double lo) {
  const Real result = {hi, lo};
  return result;
}
FUNCTION Real real(double x) { return pair(x, 0); }
FUNCTION Real stored(ROW double* words) { return pair(words[0], WIDE ? words[1] : 0); }

// These two are exact in either precision.
FUNCTION Real exact_sum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return pair(sum, (a - (sum - b_part)) + (b - b_part));
}
FUNCTION Real exact_product(double a, double b) { return pair(a * b, fma(a, b, -(a * b))); }

// For |large| >= |small|.
FUNCTION Real gathered(double large, double small) {
  return pair(large + small, small - ((large + small) - large));
}

FUNCTION Real minus(Real a) { return pair(-a.hi, WIDE ? -a.lo : 0); }
FUNCTION Real turned_by(Real a, double by) { return has_sign(by) ? minus(a) : a; }
// For a power of two.
FUNCTION Real scaled_by(Real a, double factor) {
  return pair(a.hi * factor, WIDE ? a.lo * factor : 0);
}

FUNCTION Real plus(Real a, Real b) {
  if (!WIDE) return real(a.hi + b.hi);
  const Real high = exact_sum(a.hi, b.hi);
  const Real low = exact_sum(a.lo, b.lo);
  const Real rough = gathered(high.hi, high.lo + low.hi);
  return gathered(rough.hi, rough.lo + low.lo);
}

FUNCTION Real plus_double(Real a, double b) {
  if (!WIDE) return real(a.hi + b);
  const Real high = exact_sum(a.hi, b);
  return gathered(high.hi, high.lo + a.lo);
}

FUNCTION Real times(Real a, Real b) {
  if (!WIDE) return real(a.hi * b.hi);
  const Real high = exact_product(a.hi, b.hi);
  return gathered(high.hi, fma(a.hi, b.lo, fma(a.lo, b.hi, high.lo)));
}

FUNCTION Real over(Real a, Real b) {
  const double quotient = a.hi / b.hi;
  if (!WIDE) return real(quotient);
  return gathered(quotient, fma(-quotient, b.lo, fma(-quotient, b.hi, a.hi) + a.lo) / b.hi);
}

FUNCTION Real root(Real a) {
  const double first = sqrt(a.hi);
  if (!WIDE || first == 0) return real(first);
  return gathered(first, (fma(-first, first, a.hi) + a.lo) / (2 * first));
}

// Horner's rule. In every series here a coefficient outweighs the rest times x, so no step cancels.
FUNCTION Real polynomial(ROW double* coefficients, int terms, int pairs, Real x) {
  Real sum = real(coefficients[2 * terms - 2]);
  for (int n = terms - 2; n >= (WIDE ? pairs : 0); --n)
    sum.hi = fma(sum.hi, x.hi, coefficients[2 * n]);
  for (int n = pairs - 1; WIDE && n >= 0; --n) {
    const Real product = exact_product(sum.hi, x.hi);
    const Real high = gathered(coefficients[2 * n], product.hi);
    sum = pair(high.hi, high.lo + (fma(sum.hi, x.lo, fma(sum.lo, x.hi, product.lo)) +
                                   coefficients[2 * n + 1]));
  }
  return WIDE ? gathered(sum.hi, sum.lo) : sum;
}

#undef SERIES
#define SERIES(name, x) polynomial(name##_SERIES, name##_TERMS, name##_PAIRS, x)

FUNCTION Estimate about(Real value, int exponent) {
  const Estimate estimate = {value.hi, value.lo, MARGIN, exponent, 0};
  return estimate;
}

FUNCTION Estimate exactly_pair(Real value, int exponent) {
  const Estimate estimate = {value.hi, value.lo, 0, exponent, 0};
  return estimate;
}

FUNCTION Estimate exactly(double value) { return exactly_pair(real(value), 0); }

FUNCTION Estimate flagged(Estimate estimate, int flags) {
  estimate.flags |= flags;
  return estimate;
}

FUNCTION Estimate signed_as(Estimate estimate, double by) {
  estimate.hi = turned(estimate.hi, by);
  estimate.lo = turned(estimate.lo, by);
  return estimate;
}

// The value itself, which must be far from the ends of double's range, or negligible.
FUNCTION Real value_of(Estimate estimate) {
  return scaled_by(pair(estimate.hi, estimate.lo), two_to(bounded(estimate.exponent, -900, 900)));
}

// slope * x, for a function at a TINY argument.
FUNCTION Estimate linear(Real slope, double x) {
  if (x == 0) return exactly(x);
  int e = 0;
  const double m = WIDE ? significand(x, &e) : x;
  return about(times(slope, real(m)), e);
}
