// Gives identical bits on any device and on the host. It is both OpenCL C and C. To build it:
//
//   on a device  add -cl-fp32-correctly-rounded-divide-sqrt
//   on the host  cc -x c -std=c99 -O2 -ffp-contract=off same_bits.cl -lm
//                (on 32-bit x86 also -msse2 -mfpmath=sse, to keep out the x87)
//
// Every constant has the suffix f, sums have a fixed order, and no value is subnormal.

#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#else
#include <stdio.h>
#include <tgmath.h>
#endif

// For |x| up to a few thousand. It uses only operations that are exact or correctly rounded.
float my_sin(float x) {
  const float turns = rint(x * 0.318309886f);
  const float r = fma(turns, 8.74227766e-8f, fma(turns, -3.14159274f, x));
  float series = 1;
  for (int n = 12; n >= 2; n -= 2) series = 1 - series * (r * r) / (n * (n + 1));
  return ((int)turns % 2 == 0 ? r : -r) * series;
}

float result(int i) {
  float sum = 0;
  for (int k = 1; k <= 16; ++k) sum += my_sin(0.01f * i * k) / sqrt((float)k);
  return sum;
}

#ifdef __OPENCL_VERSION__
kernel void same_bits(global float* out) { out[get_global_id(0)] = result(get_global_id(0)); }
#else
int main(void) {
  for (int i = 0; i < 4096; ++i) printf("%a\n", result(i));
}
#endif
