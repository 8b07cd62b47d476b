// Fits the curves of curves.cl on a device, and judges results by them. The host defines WAVE as 1
// for a sine, 2 for a cosine, and otherwise 0.

// As in host/worker/screen/records.hpp.
typedef struct {
  Cubic cubic;
  // The rows serve if this is set.
  int is_wave;
  int may_flush_operands;
  WaveRow rows[CURVE_ROWS];
} Curve;

FUNCTION double float_value(uint bits) {
  const Layout layout = OPERAND;
  return decoded(layout, bits);
}

#if WAVE
FUNCTION Turn turn_by(double angle) {
  const Layout layout = OPERAND;
  const Turn turn = {nearest_double(estimate_cos(angle, 0, 0, layout)),
                     nearest_double(estimate_sin(angle, 0, 0, layout))};
  return turn;
}

// A row of turns for each exponent: by 0, 1, 2 and so on times its floats' spacing.
kernel void make_turns(global Turn* turns) {
  const uint i = get_global_id(0);
  turns[i] = turn_by(from_int(i % CURVE_COLUMNS) * two_to((int)(i / CURVE_COLUMNS) - 150));
}
#endif

// One work-item for each block of the floats from the bits `counts_from` on.
kernel void fit_curves(uint counts_from, uint blocks, global Curve* curves) {
  if (get_global_id(0) >= blocks) return;
  global Curve* curve = curves + get_global_id(0);
  const uint first = counts_from + (uint)get_global_id(0) * BLOCK;
  const Ruleset rules = RULES;
  Nodes nodes;
  begin_nodes(&nodes, first);
  NOT_UNROLLED for (int n = 0; n < CURVE_NODES; ++n) {
    add_node(&nodes, n, ESTIMATE0(float_value(first + node_place(first, n)), 0, 0, rules.layout));
  }
  const Cubic cubic = cubic_through(&nodes, first);
  const double size = magnitude(float_value(first));
  const bool is_wave =
      WAVE != 0 && cubic.slack == 0 && nodes.is_usable && size >= 1 && is_finite(size);
  curve->cubic = cubic;
  curve->is_wave = is_wave;
  curve->may_flush_operands = size < rules.least_kept_operand;
#if WAVE
  NOT_UNROLLED for (int row = 0; is_wave && row < CURVE_ROWS; ++row) {
    const double x = float_value(first + row * CURVE_COLUMNS);
    const Turn start = turn_by(x);
    // Negative inputs count downward.
    const WaveRow wave = {WAVE == 1 ? start.sine : start.cosine,
                          turned(WAVE == 1 ? start.cosine : -start.sine, x)};
    curve->rows[row] = wave;
  }
#endif
}

// A curve as one work-item sees it, whose inputs in a block are one column of its rows.
typedef struct {
  global const Curve* curve;
  Cubic cubic;
  bool is_wave;
  Turn turn;
  uint limit;
} Column;

// `limits` are those of limit_for, for operands that are kept and for those that may be flushed.
FUNCTION Column column_of(global const Curve* curve, global const Turn* turns, uint first,
                          const uint* limits) {
  Column column = {curve,
                   curve->cubic,
                   WAVE != 0 && curve->is_wave,
                   {0, 0},
                   curve->may_flush_operands ? limits[1] : limits[0]};
  if (column.is_wave) column.turn = turns[(first >> 23 & 0xff) * CURVE_COLUMNS + get_local_id(0)];
  return column;
}

// Returns the slack.
FUNCTION uint position_in(Column column, int row, ulong* position) {
  if (column.is_wave) return wave_position(column.curve->rows[row], column.turn, position);
  *position = position_on(column.cubic, row * CURVE_COLUMNS + get_local_id(0));
  return column.cubic.slack;
}

// What a work-item's column adds to its tally.
typedef struct {
  ulong digest;
  // A byte for each bin, which counts its results.
  uint bins;
  bool is_settled;
} Followed;

// Settles either all of a column's results, at all widths, or none. They start at `offset`.
FUNCTION Followed follow(Column column, global void* const out[6][MOST_OUTPUTS], uint offset,
                         uint poison) {
  uint got[CURVE_ROWS];
  uint differences = 0;
  FOR_EACH(row, CURVE_ROWS) {
    const uint i = offset + row * CURVE_COLUMNS;
    got[row] = (uint)read_bits(out[0][0], 4, i);
    FOR_EACH(slot, SLOTS) differences |= (uint)read_bits(out[slot][0], 4, i) ^ got[row];
  }
  Followed followed = {0, 0, differences == 0};
  FOR_EACH(row, CURVE_ROWS) {
    ulong position;
    const uint slack = position_in(column, row, &position);
    const uint bits = with_one_nan(got[row]);
    const int bin = bin_by_position(bits, position, slack, column.limit);
    followed.is_settled = followed.is_settled & (bin != UNSETTLED) & (got[row] != poison);
    followed.bins += 1U << (8 * bin & 31);
    followed.digest += (ulong)bits * half_key(2 * (row * CURVE_COLUMNS + get_local_id(0)));
  }
  return followed;
}
