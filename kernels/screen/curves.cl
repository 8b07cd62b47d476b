// Curves that stand for a smooth function of one float over a block of consecutive floats. A few
// estimates then serve the whole block, and most results are judged in integers alone.
//
// A value's `position` is its bits as a float, followed by 32 bits of fraction. Within a binade,
// the difference of two positions is an error in ulps. Errors and slacks count in 2^-24 ulp.

#define CURVE_ULP 0x1000000U

// A wave sees its block as rows, each of which starts a new turn.
#define CURVE_COLUMNS 256
#define CURVE_ROWS (BLOCK / CURVE_COLUMNS)

// The position at t inputs from the middle of the block is
// c0 + c1 t + c2 t^2 / 2^8 + c3 t^3 / 2^18.
typedef struct {
  ulong c0;
  long c1;
  int c2;
  int c3;
  // How far the exact position may lie from that. Zero if no cubic fits.
  uint slack;
} Cubic;

// The one NaN that stands for all, as in a digest.
#define CURVE_NAN 0x7fffffffU

FUNCTION uint with_one_nan(uint bits) {
  return (bits & 0x7fffffffU) > 0x7f800000U ? CURVE_NAN : bits;
}

// For a value in the range of the normal floats.
FUNCTION ulong normal_position(double value) {
  return (as_ulong(value) & SIGN_BIT) | (as_ulong(magnitude(value)) - (896UL << 52)) << 3;
}

FUNCTION double nearest_double(Estimate r) {
  return is_regular(r.hi) ? shifted(r.hi + r.lo, bounded(r.exponent, -700, 700)) : r.hi;
}

// From just below the largest float on, every value has the position of infinity.
FUNCTION ulong position_of(double value) {
  if (is_nan(value)) return (ulong)CURVE_NAN << 32;
  if (magnitude(value) > 0x1.ffffp127) return (as_ulong(value) & SIGN_BIT) | 0x7f800000UL << 32;
  if (magnitude(value) >= 0x1p-126) return normal_position(value);
  return normal_position(value + turned(0x1p-126, value)) - (1UL << 55);
}

FUNCTION ulong distance_between(ulong a, ulong b) { return (long)(a - b) < 0 ? b - a : a - b; }

FUNCTION ulong position_on(Cubic cubic, int place) {
  const int t = place - BLOCK / 2;
  const int bend = cubic.c2 + (int)((long)cubic.c3 * t >> 10);
  return cubic.c0 + (ulong)(cubic.c1 * t) + (ulong)((long)bend * (t * t) >> 8);
}

// A cubic goes through the first four nodes, which are Chebyshev's, and is tried at the others: the
// ends and the middle, where its error peaks, and the block's first whole number, where a pole or a
// prescribed value may lie.
#define CURVE_NODES 8
#define INNER_NODE 294
#define OUTER_NODE 708

// The place of node n in the block that starts at the float with the bits `first`.
FUNCTION int node_place(uint first, int n) {
  const int fraction_bits = bounded(150 - (int)(first >> 23 & 0xff), 0, 23);
  const uint whole = (0 - first) & ((1U << fraction_bits) - 1);
  const int middle = BLOCK / 2;
  return n == 0          ? middle - OUTER_NODE
         : n == 1        ? middle - INNER_NODE
         : n == 2        ? middle + INNER_NODE
         : n == 3        ? middle + OUTER_NODE
         : n == 4        ? 0
         : n == 5        ? BLOCK - 1
         : n == 6        ? middle
         : whole < BLOCK ? (int)whole
                         : middle + 1;
}

// What the estimates at a block's nodes say.
typedef struct {
  ulong positions[CURVE_NODES];
  // The largest among the values that a float can tell from zero and infinity.
  double margin;
  bool is_usable;
} Nodes;

// The inputs of a block are evenly spaced only if they have one sign and exponent.
FUNCTION void begin_nodes(Nodes* nodes, uint first) {
  nodes->margin = 0;
  nodes->is_usable = first >> 23 == (first + BLOCK - 1) >> 23;
}

FUNCTION void add_node(Nodes* nodes, int n, Estimate r) {
  const double value = nearest_double(r);
  const double size = magnitude(value);
  nodes->positions[n] = position_of(value);
  if (size > 0x1p-200 && size < 0x1p128 && r.margin > nodes->margin) nodes->margin = r.margin;
  if ((r.flags & (OUTSIDE | UNKNOWN)) != 0 || (size > 0x1.ffffp127 && size < 0x1.01p128))
    nodes->is_usable = false;
}

// The nearest integer, for |x| < 2^51.
FUNCTION long to_long(double x) {
  return (long)(as_ulong(x + CARRIER) - as_ulong((double)CARRIER));
}

// The slack has three parts.
// - A node errs by its margin times 2^24 ulp. Interpolation magnifies that by under 2, and so much
//   again can hide in a miss: 4 margins in all.
// - Rounding the coefficients and evaluating them costs under 2^-19 ulp.
// - The function's higher terms make the cubic miss. Twice the largest miss at a node stands for
//   that, which bench/check_curves confirms on every input of every function.
FUNCTION Cubic cubic_through(const Nodes* nodes, uint first) {
  Cubic cubic = {0, 0, 0, 0, 0};
  const ulong middle = nodes->positions[6];
  double y[4];
  bool fits = nodes->is_usable && nodes->margin < 0x1p-40;
  UNROLLED for (int n = 0; n < 4; ++n) {
    fits = fits && distance_between(nodes->positions[n], middle) < 1UL << 50;
    y[n] = from_int((long)(nodes->positions[n] - middle));
  }
  const double per_square = 1.0 / (OUTER_NODE * OUTER_NODE - INNER_NODE * INNER_NODE);
  const double even = (y[2] + y[1]) * 0.5;
  const double odd = (y[2] - y[1]) * (0.5 / INNER_NODE);
  const double c2 = ((y[3] + y[0]) * 0.5 - even) * per_square;
  const double c3 = ((y[3] - y[0]) * (0.5 / OUTER_NODE) - odd) * per_square;
  if (!fits || !(magnitude(c2) < 0x1p22 && magnitude(c3) < 0x1p12)) return cubic;
  cubic.c0 = middle + (ulong)to_long(even - c2 * (INNER_NODE * INNER_NODE));
  cubic.c1 = to_long(odd - c3 * (INNER_NODE * INNER_NODE));
  cubic.c2 = to_int(c2 * 0x1p8);
  cubic.c3 = to_int(c3 * 0x1p18);
  ulong miss = 0;
  UNROLLED for (int n = 4; n < CURVE_NODES; ++n) {
    const ulong one =
        distance_between(position_on(cubic, node_place(first, n)), nodes->positions[n]) >> 8;
    miss = one > miss ? one : miss;
  }
  // A looser cubic would leave too many results undecided to pay.
  if (miss < CURVE_ULP >> 13)
    cubic.slack = (uint)to_int(nodes->margin * 0x1p50) + (CURVE_ULP >> 19) + 2 * (uint)miss + 4;
  return cubic;
}

// Over most floats, a function rounds to a constant or to its argument. The bits of the rounded
// value at place k are then first + step * k.
typedef struct {
  uint first;
  uint step;
  // No such value errs by more. All ones if the block is not like that.
  uint error;
} Line;

FUNCTION Line line_along(Cubic cubic) {
  const uint middle = (uint)((cubic.c0 + 0x80000000U) >> 32);
  const uint step = cubic.c1 > 0x80000000L ? 1 : 0;
  const ulong reach = BLOCK / 2;
  const ulong error = distance_between(cubic.c0, (ulong)middle << 32) +
                      distance_between((ulong)cubic.c1, (ulong)step << 32) * reach +
                      (distance_between((ulong)cubic.c2, 0) * reach * reach >> 8) +
                      (distance_between((ulong)cubic.c3, 0) * reach * reach * reach >> 18);
  const ulong most = (error >> 8) + cubic.slack;
  const Line line = {middle - step * (BLOCK / 2), step,
                     cubic.slack != 0 && most < CURVE_ULP / 2 ? (uint)most : ~0U};
  return line;
}

// Where the inputs of a sine or cosine lie too far apart for a cubic, the value at an angle past a
// row's start is value * cos(angle) + slope * sin(angle).
typedef struct {
  double value;
  double slope;
} WaveRow;

typedef struct {
  double cosine;
  double sine;
} Turn;

// Returns the slack, or zero for a value too small to judge so. Each factor errs by MARGIN, which
// is 2^-45, and the magnitudes of the two products add up to at most 1. The sum thus errs by under
// 2^-43.9, or 2^(-20.9 - e) ulp of a value in binade e, and by twice that in the binade below.
FUNCTION uint wave_position(WaveRow row, Turn turn, ulong* position) {
  const double value = fma(row.value, turn.cosine, row.slope * turn.sine);
  const int e = exponent_of(value);
  *position = normal_position(value);
  return e < -16 ? 0 : 32U << -e;
}

// The histogram's bin of a result that is allowed and errs by less than `limit`, which is at most
// 4 ulp. UNSETTLED if the slack leaves any doubt of that. `got` has gone through with_one_nan.
FUNCTION int bin_by_position(uint got, ulong position, uint slack, uint limit) {
  const ulong apart = distance_between((ulong)got << 32, position);
  const uint error = (uint)(apart >> 8);
  // The edges of the bins are 1 + 2^-13 times a power of two.
  const uint scaled = error - (error >> 13);
  const uint half_ulps = (scaled + slack) >> 23;
  // Past half an ulp, the result must share the exact value's binade, or its ulp is another. Then
  // flushing is another matter below the normal range, and a value that is a float may be
  // prescribed.
  const bool is_plainly_inexact =
      ((scaled - slack) >> 23 == half_ulps) & ((got ^ (uint)(position >> 32)) >> 23 == 0) &
      ((got & 0x7f800000U) != 0) & (((error + slack) & (CURVE_ULP - 1)) > 2 * slack);
  const bool is_settled = (apart >> 34 == 0) & (slack != 0) & (error + slack < limit) &
                          ((half_ulps == 0) | is_plainly_inexact);
  return is_settled ? (int)(0x33332210U >> (4 * half_ulps & 31) & 3) : UNSETTLED;
}

// The limit of bin_by_position in a block, if an earlier error has the rank `known`.
FUNCTION uint limit_for(Ruleset rules, double known, bool may_flush_operands) {
  const double bound =
      rules.other_value != FINDING_NONE || may_flush_operands ? 0.5 : rules.tolerance;
  const double limit = capped(known < bound ? known : bound, 4);
  return limit > 0x1p-20 ? (uint)to_int(limit * CURVE_ULP) - 1 : 0;
}
