// What each argument and output of a function holds, and the value of its bits.

// As block_size in reference/spec/screen.hpp.
#define BLOCK 1536
#define MOST_ARGUMENTS 8
#define MOST_OUTPUTS 4

// KIND_CODE is an unsigned integer that travels as the real with its bits. KIND_INTEGER is an int
// that is an exponent, a quotient or a sign. From KIND_INT8 on come the integer types of OpenCL C,
// each signed type before its unsigned type.
enum { KIND_ABSENT, KIND_REAL, KIND_CODE, KIND_INTEGER, KIND_INT8 };

// The kind of each.
typedef struct {
  int arguments[MOST_ARGUMENTS];
  int outputs[MOST_OUTPUTS];
} Signature;

FUNCTION int bytes_of(int kind, Layout layout) {
  return kind >= KIND_INT8 ? 1 << (kind - KIND_INT8) / 2 : kind == KIND_INTEGER ? 4 : layout.bytes;
}
FUNCTION ulong all_bits_of(int bytes) { return ~0UL >> (64 - 8 * bytes); }
// For a kind from KIND_INT8 on.
FUNCTION bool is_signed(int kind) { return (kind - KIND_INT8) % 2 == 0; }

// An integer of a kind from KIND_INT8 on is the sum of these two parts.
FUNCTION double high_part(int kind, ulong bits) {
  const ulong high = bits >> 32;
  return kind < KIND_INT8 + 6 ? 0 : from_int(is_signed(kind) ? (int)high : (long)high) * 0x1p32;
}
FUNCTION double low_part(int kind, ulong bits) {
  const ulong sign =
      kind < KIND_INT8 + 6 && is_signed(kind) ? 1UL << ((8 << (kind - KIND_INT8) / 2) - 1) : 0;
  return from_int((long)((bits & 0xffffffffUL) ^ sign) - (long)sign);
}

// For a kind below KIND_INT8.
FUNCTION double decoded_as(int kind, Layout layout, ulong bits) {
  return kind == KIND_ABSENT    ? 0
         : kind == KIND_INTEGER ? from_int((int)(uint)bits)
                                : decoded(layout, bits);
}

// For any kind. An integer of 64 bits is rounded to nearest.
FUNCTION double value_as(int kind, Layout layout, ulong bits) {
  return kind >= KIND_INT8 ? high_part(kind, bits) + low_part(kind, bits)
                           : decoded_as(kind, layout, bits);
}
