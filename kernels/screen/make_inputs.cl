// Makes a launch's inputs on a device. The host defines SIGNATURE, the layouts OPERAND and RESULT,
// the counts ARGUMENTS and OUTPUTS, and LANES and SCALARS as reference/spec/function.hpp has them.

#define FOR_EACH(index, count) UNROLLED for (int index = 0; index < (count); ++index)

// A column that the function lacks is neither read nor written.
#define INPUT_COLUMNS                                                                       \
  global void *in0, global void *in1, global void *in2, global void *in3, global void *in4, \
      global void *in5, global void *in6, global void *in7

FUNCTION ulong read_bits(global const void* column, int bytes, uint i) {
  return bytes == 4   ? ((global const uint*)column)[i]
         : bytes == 8 ? ((global const ulong*)column)[i]
         : bytes == 2 ? ((global const ushort*)column)[i]
                      : ((global const uchar*)column)[i];
}

FUNCTION void write_bits(global void* column, int bytes, uint i, ulong bits) {
  if (bytes == 1) ((global uchar*)column)[i] = (uchar)bits;
  if (bytes == 2) ((global ushort*)column)[i] = (ushort)bits;
  if (bytes == 4) ((global uint*)column)[i] = (uint)bits;
  if (bytes == 8) ((global ulong*)column)[i] = bits;
}

FUNCTION int argument_bytes(int a) {
  const Signature signature = SIGNATURE;
  const Layout operand = OPERAND;
  return bytes_of(signature.arguments[a], operand);
}

FUNCTION int output_bytes(int o) {
  const Signature signature = SIGNATURE;
  const Layout result = RESULT;
  return bytes_of(signature.outputs[o], result);
}

// In an enumeration, the arguments side by side are the bits of a number.
FUNCTION ulong counted(uint number, int a) {
  return number >> (16 * a & 31) & all_bits_of(argument_bytes(a));
}

FUNCTION void draw_call(ulong seed, ulong index, ulong* bits) {
  const Signature signature = SIGNATURE;
  const Layout operand = OPERAND;
  Shape shape = draw_shape(seed, index, operand);
  FOR_EACH(a, ARGUMENTS) bits[a] = draw_argument(&shape, operand, a, signature.arguments[a], LANES);
}

// Each box has a corner and then a mask for each of MOST_ARGUMENTS, and takes `per_box` inputs.
kernel void make_inputs(int source, ulong first, ulong seed, uint per_box,
                        global const ulong* boxes, INPUT_COLUMNS) {
  global void* const in[MOST_ARGUMENTS] = {in0, in1, in2, in3, in4, in5, in6, in7};
  // Four inputs a work-item keep a GPU's memory busy.
  NOT_UNROLLED for (uint turn = 0; turn < 4; ++turn) {
    const uint i = (4 * get_group_id(0) + turn) * get_local_size(0) + get_local_id(0);
    const ulong index = first + i;
    ulong bits[ARGUMENTS];
    if (source == SOURCE_RANDOM) {
      draw_call(seed, index, bits);
      // A scalar operand beside vectors stays the same through each run of inputs.
      ulong leader[ARGUMENTS];
      if (SCALARS != 0) draw_call(seed, index - index % VECTOR_RUN, leader);
      FOR_EACH(a, ARGUMENTS) bits[a] = (SCALARS >> a & 1) != 0 ? leader[a] : bits[a];
    } else if (source == SOURCE_BOXES) {
      global const ulong* box = boxes + i / per_box * 2 * MOST_ARGUMENTS;
      FOR_EACH(a, ARGUMENTS) bits[a] = draw_in_box(box[a], box[MOST_ARGUMENTS + a], seed, index, a);
    } else {
      FOR_EACH(a, ARGUMENTS) bits[a] = counted((uint)index, a);
    }
    FOR_EACH(a, ARGUMENTS) write_bits(in[a], argument_bytes(a), i, bits[a]);
  }
}
