// What every program starts with. It uses no floating point.

// Makes the inputs of an exhaustive sweep where they are needed, instead of sending them. A
// work-item writes 16, which a CPU does in a few instructions.
#define CLPREC_COUNT(first, shift)                                     \
  ((first + 16 * (uint)get_global_id(0) +                              \
    (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)) >> \
   shift)

kernel void enumerate32(global uint16* out, uint first, uint shift) {
  out[get_global_id(0)] = CLPREC_COUNT(first, shift);
}

kernel void enumerate16(global ushort16* out, uint first, uint shift) {
  out[get_global_id(0)] = convert_ushort16(CLPREC_COUNT(first, shift));
}

kernel void enumerate8(global uchar16* out, uint first, uint shift) {
  out[get_global_id(0)] = convert_uchar16(CLPREC_COUNT(first, shift));
}

// Each device chooses what ilogb returns for zero and NaN.
kernel void ilogb_macros(global int* out) {
  out[0] = FP_ILOGB0;
  out[1] = FP_ILOGBNAN;
}

// A kernel's columns have no type, since its functions differ in theirs.
#define CLPREC_IN(type, column) ((global const type*)in##column)
#define CLPREC_OUT(type, column) ((global type*)out##column)

// A suffix N is empty for a scalar. Columns are aligned, and a GPU moves an aligned vector several
// times as fast as vloadn and vstoren do. Only vectors of three have no such layout.
#define CLPREC_GET(type, at, column) ((global const type*)column)[at]
#define CLPREC_GET2 CLPREC_GET
#define CLPREC_GET3(type, at, column) vload3(at, column)
#define CLPREC_GET4 CLPREC_GET
#define CLPREC_GET8 CLPREC_GET
#define CLPREC_GET16 CLPREC_GET
#define CLPREC_PUT(type, value, at, column) ((global type*)column)[at] = value
#define CLPREC_PUT2 CLPREC_PUT
#define CLPREC_PUT3(type, value, at, column) vstore3(value, at, column)
#define CLPREC_PUT4 CLPREC_PUT
#define CLPREC_PUT8 CLPREC_PUT
#define CLPREC_PUT16 CLPREC_PUT
