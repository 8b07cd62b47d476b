// Helpers that every program holds. They use no floating point.

// Makes the inputs of an exhaustive sweep where they are needed, instead of sending them.
kernel void enumerate32(global uint* out, uint first, uint shift) {
  out[get_global_id(0)] = (first + (uint)get_global_id(0)) >> shift;
}

kernel void enumerate16(global ushort* out, uint first, uint shift) {
  out[get_global_id(0)] = (ushort)((first + (uint)get_global_id(0)) >> shift);
}

// Each device chooses what ilogb returns for zero and NaN.
kernel void ilogb_macros(global int* out) {
  out[0] = FP_ILOGB0;
  out[1] = FP_ILOGBNAN;
}
