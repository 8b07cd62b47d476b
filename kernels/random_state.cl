// What each function of a program that rounds at random is given. kernels/random_rounding.cl uses
// it.

// The words of `RoundingControl`. As a uint8, they would keep PoCL from running work-items in
// vectors.
struct clprec_words {
  uint s0, s1, s2, s3, s4, s5, s6, s7;
};
#define CLPREC_SEED (clprec->control.s0)
#define CLPREC_PHASE (clprec->control.s1)
// A loss below this part of a step is tiny, and is exaggerated in this part of the runs.
#define CLPREC_TINY as_float(clprec->control.s2)
#define CLPREC_ROUNDS(line) ((line) - clprec->control.s3 < clprec->control.s4)
#define CLPREC_FUSES ((clprec->control.s5 & 1) != 0)
#define CLPREC_MOVES_ARGUMENTS ((clprec->control.s5 & 2) != 0)
#define CLPREC_SHAKES ((clprec->control.s5 & 4) != 0)
#define CLPREC_DRAWS_AFRESH (clprec->control.s5 & 8)
#define CLPREC_IS_UNBIASED ((clprec->control.s5 & 16) != 0)
// -1 if the run is shaken back, or else 1.
#define CLPREC_SHAKEN_SIDE ((clprec->control.s5 & 32) != 0 ? -1.0f : 1.0f)
// No rewriting uses both of these.
#define CLPREC_DEVICE (clprec->control.s6)
#define CLPREC_AMPLITUDE as_float(clprec->control.s6)

#define CLPREC_STATE \
 private             \
  struct clprec_state* clprec
#define CLPREC_INLINE __attribute__((always_inline))

struct clprec_state {
  struct clprec_words control;
  // Random bits that change with each operation, work-item and launch.
  uint stream;
  // A random odd number for the whole run.
  uint factor;
  // CLPREC_TINY's part of all phases.
  uint tiny_phases;
  // The phases in which a short value is exaggerated: half of them, or all.
  uint short_phases;
};

CLPREC_INLINE uint clprec_scramble(uint bits) {
  bits = (bits ^ bits >> 16) * 0x9e3779b1u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  return bits ^ bits >> 16;
}

CLPREC_INLINE void clprec_start(CLPREC_STATE, struct clprec_words control) {
  const uint item = get_global_id(0) + 0x10001 * (get_global_id(1) + 0x10001 * get_global_id(2));
  clprec->control = control;
  clprec->stream = clprec_scramble(item + clprec_scramble(control.s0 + control.s7));
  clprec->factor = clprec_scramble(control.s0 + control.s1) | 1;
  clprec->tiny_phases = convert_uint_sat(CLPREC_TINY * 0x1p32f);
  clprec->short_phases = CLPREC_TINY == 1 ? 0xffffffffu : 0x7fffffffu;
}

// The stream only counts up, so that loops still run in vectors. Unmixed, it would tie each choice
// to the one before, and some pairs of choices would never come up.
CLPREC_INLINE uint clprec_fresh_bits(CLPREC_STATE) {
  const uint count = clprec->stream += 0x9e3779b9u;
  return (count ^ count >> 15) * 0x2c1b3c6du;
}

// The next two functions imagine another device, whose number counts from 0. The two of each pair
// make opposite choices. Those with odd numbers flush subnormal floats.
#define CLPREC_FLUSHES ((CLPREC_DEVICE & 1) != 0)

// In the first pair, one device fuses every product with its sum. The others choose by the line.
CLPREC_INLINE int clprec_device_fuses(CLPREC_STATE, uint line) {
  const uint pair = CLPREC_DEVICE / 2;
  return ((pair == 0 ? 0 : clprec_scramble(line << 8 | pair)) ^ CLPREC_DEVICE) & 1;
}

// 1 or -1: the side to which the device errs, before any choice by the value. In the first two
// pairs it is the same for all sites.
CLPREC_INLINE int clprec_device_side(CLPREC_STATE, uint site) {
  const uint pair = CLPREC_DEVICE / 2;
  return ((pair < 2 ? 0 : clprec_scramble(site << 8 | pair) >> 1) ^ CLPREC_DEVICE) & 1 ? 1 : -1;
}
