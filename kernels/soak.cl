// Tests of a device's memory and arithmetic. The host defines HAS_DOUBLE and MOST_FAULTS.

#pragma OPENCL FP_CONTRACT OFF

uint mixed(uint x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

// Each pattern is followed by its inverse, so that every bit is held at both values. Those that
// depend on the address show a write that lands in another place.
uint pattern(uint pass, uint buffer, uint word) {
  const uint kind = pass / 2 % 4;
  const uint bits = kind == 0   ? mixed(mixed(word ^ (pass / 2) << 26) + buffer)
                    : kind == 1 ? 0
                    : kind == 2 ? 0x55555555U << word % 2
                                : 1U << (word + pass / 8) % 32;
  return pass % 2 == 0 ? bits : ~bits;
}

kernel void write_pattern(global uint* words, uint count, uint pass, uint buffer) {
  for (uint i = get_global_id(0) * 4; i < count; i += get_global_size(0) * 4) {
    for (uint k = i; k < i + 4; ++k) words[k] = pattern(pass, buffer, k);
  }
}

// faults[0] counts them, and faults[1] the launches. Each of the first faults has four words: its
// buffer, its place, what was written and what was read.
kernel void check_pattern(global const uint* words, uint count, uint pass, uint buffer,
                          global uint* faults) {
  if (get_global_id(0) == 0) ++faults[1];
  for (uint i = get_global_id(0) * 4; i < count; i += get_global_size(0) * 4) {
    for (uint k = i; k < i + 4; ++k) {
      const uint got = words[k];
      if (got == pattern(pass, buffer, k) || faults[0] > 1U << 30) continue;
      const uint place = atomic_inc(faults);
      if (place < MOST_FAULTS)
        vstore4((uint4)(buffer, k, pattern(pass, buffer, k), got), place + 1, faults);
    }
  }
}

// Each work-item folds its results into five words, by exclusive or, so an odd number of launches
// leaves what one would: those of integer, float, double and built-in arithmetic, and the bits by
// which an identity failed. The identities hold exactly, in any rounding mode.
kernel void calculate(global uint* results, uint rounds) {
  const uint item = get_global_id(0);
  uint state = item;
  uint sums[5] = {0, 0, 0, 0, 0};
  for (uint round = 0; round < rounds; ++round) {
    state = mixed(state + round);
    sums[0] ^= state;
    const uint a = state >> 20;
    const uint b = state & 0xfff;
    sums[4] |= (a * b) ^ (uint)((float)a * (float)b);
    sums[4] |= ((state >> 9) + b) ^ (uint)((float)(state >> 9) + (float)b);
    const float x = as_float(0x3f800000U | state >> 9);
    sums[1] ^= as_uint(((x * x - 0.7f) * x + 0.3f) / x);
    sums[3] ^= as_uint(native_exp(x) + native_sin(x) + sqrt(x));
#if HAS_DOUBLE
    const uint c = state >> 6;
    const uint d = state & 0x3ffffff;
    const ulong wrong = ((ulong)c * d + a) ^ (ulong)((double)c * d + a);
    sums[4] |= (uint)wrong | (uint)(wrong >> 32);
    const double y = 1 + state * 0x1p-32;
    const uint2 halves = as_uint2((y * y - 0.7) * y + 0.3);
    sums[2] ^= halves.x ^ halves.y;
#endif
  }
  for (uint i = 0; i < 4; ++i) results[5 * item + i] ^= sums[i];
  results[5 * item + 4] |= sums[4];
}
