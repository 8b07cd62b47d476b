// The operations that the screen relies on, to be checked before it is used. The last must not
// fuse.
kernel void operations(global const double* arguments, global double* results) {
  const size_t i = get_global_id(0);
  const double x = arguments[3 * i];
  const double y = arguments[3 * i + 1];
  const double z = arguments[3 * i + 2];
  results[7 * i] = x + y;
  results[7 * i + 1] = x - y;
  results[7 * i + 2] = x * y;
  results[7 * i + 3] = x / y;
  results[7 * i + 4] = fma(x, y, z);
  results[7 * i + 5] = sqrt(x);
  results[7 * i + 6] = x * y + z;
}
