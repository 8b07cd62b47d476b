// Fits the curves of curves.cl on a device, and judges results by them. The host defines WAVE as 1
// for a sine, 2 for a cosine, and otherwise 0.

// As in host/worker/screen/records.hpp.
typedef struct {
  Cubic cubic;
  Line line;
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
  curve->line = line_along(cubic);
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

// A block as one work-item sees it, whose inputs are one column of the block's rows.
typedef struct {
  global const Curve* curve;
  // The turn of this column, if the curve is a wave.
  global const Turn* turn;
  uint limit;
} Column;

// `limits` are those of limit_for, for operands that are kept and for those that may be flushed.
FUNCTION Column column_of(global const Curve* curve, global const Turn* turns, uint first,
                          const uint* limits) {
  const Column column = {curve, turns + (first >> 23 & 0xff) * CURVE_COLUMNS + get_local_id(0),
                         curve->may_flush_operands ? limits[1] : limits[0]};
  return column;
}

FUNCTION uint place_in(int row) { return row * CURVE_COLUMNS + (uint)get_local_id(0); }
FUNCTION bool is_on_wave(Column column) { return WAVE != 0 && column.curve->is_wave; }

// Returns the slack, which is zero if the block has no curve.
FUNCTION uint position_in(Column column, bool is_wave, int row, ulong* position) {
  if (is_wave) return wave_position(column.curve->rows[row], *column.turn, position);
  *position = position_on(column.curve->cubic, place_in(row));
  return column.curve->cubic.slack;
}

// What a work-item's column adds to its tally.
typedef struct {
  ulong digest;
  // A byte for each bin, which counts its results. That of bin 0 may stay empty.
  uint bins;
  bool is_settled;
} Followed;

FUNCTION void follow_curve(Column column, bool is_wave, const uint* got, Followed* followed) {
  FOR_EACH(row, CURVE_ROWS) {
    ulong position;
    const uint slack = position_in(column, is_wave, row, &position);
    const int bin = bin_by_position(got[row], position, slack, column.limit);
    followed->is_settled = followed->is_settled & (bin != UNSETTLED);
    followed->bins += 1U << (8 * bin & 31);
  }
}

// Settles either all of a column's results, at all widths, or none. They start at `offset`. No
// branch stands before a load, so that a GPU waits for its memory only once.
FUNCTION Followed follow(Column column, global void* const out[6][MOST_OUTPUTS], uint offset,
                         uint poison) {
  const Line line = column.curve->line;
  uint got[CURVE_ROWS];
  Followed followed = {0, 0, true};
  uint between_widths = 0;
  uint off_line = line.error < column.limit ? 0 : 1;
  FOR_EACH(row, CURVE_ROWS) {
    const uint bits = ((global const uint*)out[0][0] + offset)[row * CURVE_COLUMNS];
    FOR_EACH(slot, SLOTS) {
      between_widths |= ((global const uint*)out[slot][0] + offset)[row * CURVE_COLUMNS] ^ bits;
    }
    got[row] = with_one_nan(bits);
    off_line |= got[row] ^ (line.first + line.step * place_in(row));
    followed.is_settled = followed.is_settled & (bits != poison);
    followed.digest += (ulong)got[row] * half_key(2 * place_in(row));
  }
  followed.is_settled = followed.is_settled & (between_widths == 0);
  if (off_line == 0) return followed;
  if (is_on_wave(column)) {
    follow_curve(column, true, got, &followed);
  } else if (column.curve->cubic.slack != 0) {
    follow_curve(column, false, got, &followed);
  } else {
    followed.is_settled = false;
  }
  return followed;
}

// Poisons a column's outputs, and writes the inputs that count up from `next`.
FUNCTION void ready_column(global void* in, global void* const out[6][MOST_OUTPUTS], uint offset,
                           uint poison, uint next) {
  FOR_EACH(row, CURVE_ROWS) {
    FOR_EACH(slot, SLOTS) { ((global uint*)out[slot][0] + offset)[row * CURVE_COLUMNS] = poison; }
    ((global uint*)in + offset)[row * CURVE_COLUMNS] = next + row * CURVE_COLUMNS;
  }
}
