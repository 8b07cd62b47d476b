// Inputs and digests as functions of an index, in integers alone.

// SplitMix64. Unlike a library's generator, its values are the same everywhere, and it can start
// anywhere at no cost.
#define GOLDEN 0x9e3779b97f4a7c15UL

FUNCTION ulong mixed(ulong z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9UL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebUL;
  return z ^ (z >> 31);
}

FUNCTION ulong seeded(ulong seed, ulong stream) { return mixed(seed + GOLDEN * mixed(stream + 1)); }
FUNCTION ulong draw_word(ulong* state) { return mixed(*state += GOLDEN); }

// From `least` to `most`, inclusive.
FUNCTION int draw_between(ulong* state, int least, int most) {
  return (int)(least + (long)(((draw_word(state) >> 32) * (ulong)((long)most - least + 1)) >> 32));
}

// A positive value with a full random significand, in the binade nearest to 2^exponent that the
// format has.
FUNCTION ulong draw_magnitude(ulong* state, Layout layout, int exponent) {
  const int emin = 1 - layout.emax;
  const int e = bounded(exponent, emin - layout.precision + 1, layout.emax);
  const ulong hidden = 1UL << (layout.precision - 1);
  const ulong digits = hidden | (draw_word(state) & (hidden - 1));
  return e < emin ? digits >> (emin - e) : digits + (ulong)(e - emin) * hidden;
}

// This many inputs are whole vectors at every width.
#define VECTOR_RUN 48

// The exponents and signs of one random input, and the state to draw the rest from.
typedef struct {
  int exponents[3];
  ulong signs;
  ulong state;
} Shape;

// The exponents spread over the whole range, or lie where functions are interesting and arguments
// interact. Vector code often branches on all its lanes at once, so in one run out of four the
// lanes share their shape.
FUNCTION Shape draw_shape(ulong seed, ulong index, Layout layout) {
  Shape shape;
  shape.state = seeded(seed, 2 * index + 1);
  const bool shared = index / VECTOR_RUN % 4 == 0;
  ulong state =
      seeded(shared ? seed : draw_word(&shape.state), shared ? 2 * (index / VECTOR_RUN) + 2 : 0);
  const int p = layout.precision;
  const int style = draw_between(&state, 0, 4);
  const int low = 1 - layout.emax - p / 4;
  const int high = layout.emax;
  const int x = draw_between(&state,
                             style < 2    ? low
                             : style == 2 ? -p - 2
                             : style == 3 ? -8
                                          : -2,
                             style < 2    ? high
                             : style == 2 ? p + 2
                             : style == 3 ? 9
                                          : 2);
  const int y = draw_between(&state,
                             style == 0   ? low
                             : style < 3  ? -p - 2
                             : style == 3 ? -6
                                          : -2,
                             style == 0   ? high
                             : style == 1 ? p + 2
                             : style == 2 ? 4
                             : style == 3 ? 8
                                          : 5);
  shape.exponents[0] = x;
  shape.exponents[1] = style == 1 ? x + y : y;
  shape.exponents[2] = draw_between(&state,
                                    style < 2    ? low
                                    : style == 2 ? -p
                                    : style == 3 ? -8
                                                 : -2,
                                    style < 2    ? high
                                    : style == 2 ? p
                                    : style == 3 ? 9
                                                 : 4);
  shape.signs = draw_word(&state);
  return shape;
}

// An exponent or a power: small, of the size of the range, or of any size.
FUNCTION ulong draw_integer(ulong* state, Layout layout) {
  const int any = 0x7fffffff >> draw_between(state, 0, 24);
  const int style = draw_between(state, 0, 3);
  const int reach = style == 0   ? 8
                    : style == 1 ? 64
                    : style == 2 ? 2 * layout.emax + layout.precision - 2
                                 : any;
  return (uint)draw_between(state, -reach, reach);
}

// An integer of any bit length. One in four ends in zeros, so that it may be exact or a tie.
FUNCTION ulong draw_bits(ulong seed, int bytes, bool may_be_negative) {
  ulong state = seeded(seed, 0);
  const int length = draw_between(&state, 1, 8 * bytes);
  ulong bits = draw_word(&state) >> (64 - length);
  if (draw_between(&state, 0, 3) == 0) bits &= ~0UL << draw_between(&state, 0, length - 1);
  return (may_be_negative && (draw_word(&state) & 1) != 0 ? 0 - bits : bits) & all_bits_of(bytes);
}

// The arguments of a call are drawn in order. `lanes` is that of a geometric function's vectors,
// whose lanes lie near each other, or less so.
FUNCTION ulong draw_argument(Shape* shape, Layout layout, int argument, int kind, int lanes) {
  if (kind == KIND_INTEGER) return draw_integer(&shape->state, layout);
  if (kind >= KIND_INT8) return draw_bits(shape->state, bytes_of(kind, layout), is_signed(kind));
  const int spread = shape->signs >> 63 != 0 ? 2 : layout.precision;
  const int exponent = lanes <= 1 ? shape->exponents[argument % 3]
                                  : shape->exponents[argument < lanes ? 0 : 1] -
                                        draw_between(&shape->state, 0, spread);
  return (shape->signs >> argument & 1) * sign_bit_of(layout) |
         draw_magnitude(&shape->state, layout, exponent);
}

// A search samples boxes of bit patterns: those that equal `corner` outside `free_bits`.
FUNCTION ulong draw_in_box(ulong corner, ulong free_bits, ulong seed, ulong index, int argument) {
  return corner | (mixed(seed + GOLDEN * (8 * index + argument)) & free_bits);
}

// A digest is the sum, over blocks, of a block's key times the sum of each output's 32-bit halves
// times their keys. So it can be taken in any order, and one changed half always changes it.
FUNCTION ulong block_key(ulong place) { return mixed(place + GOLDEN) | 1; }

FUNCTION uint half_key(uint half_in_block) {
  uint z = (half_in_block + 1) * 0x9e3779b1U;
  z = (z ^ (z >> 15)) * 0x85ebca6bU;
  return (z ^ (z >> 13)) | 1;
}
