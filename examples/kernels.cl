// Each kernel shows one reason for results to differ. `examples/run NAME` runs it.

// Every work-item changes the same element.
kernel void race(global const float* x, global float* out) { out[0] += x[get_global_id(0)]; }

// The first work-item of each group adds the group's values, so the group's size sets the order.
kernel void reduce(global const float* x, global float* sums, local float* shared) {
  const size_t item = get_local_id(0);
  shared[item] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item != 0) return;
  float sum = 0;
  for (size_t i = 0; i < get_local_size(0); ++i) sum += shared[i];
  sums[get_group_id(0)] = sum;
}

// A compiler may fuse each product with the addition that follows it.
kernel void stencil(global const float* u, global float* next) {
  const size_t i = get_global_id(0);
  next[i] = 0.3f * u[i] + 0.4f * u[i + 1] + 0.3f * u[i + 2];
}

// 0.1 is a double, and so is the product, on a device that has double.
kernel void scale(global const float* x, global float* y) {
  y[get_global_id(0)] = x[get_global_id(0)] * 0.1;
}

// Two drivers may both be within sin's 4 ulp, and still differ.
kernel void wave(global const float* x, global float* y) {
  y[get_global_id(0)] = sin(x[get_global_id(0)]);
}

// Solves a system with a Hilbert matrix of order 6, whose solution is all ones.
kernel void solve(global float* x) {
  float a[6][7];
  for (int i = 0; i < 6; ++i) {
    a[i][6] = 0;
    for (int j = 0; j < 6; ++j) a[i][6] += a[i][j] = 1.0f / (i + j + 1);
  }
  for (int pivot = 0; pivot < 6; ++pivot) {
    for (int i = 0; i < 6; ++i) {
      const float factor = i == pivot ? 0 : a[i][pivot] / a[pivot][pivot];
      for (int j = 0; j < 7; ++j) a[i][j] -= factor * a[pivot][j];
    }
  }
  for (int i = 0; i < 6; ++i) x[i] = a[i][6] / a[i][i];
}

// One correctly rounded operation for each element gives the same bits everywhere.
kernel void clean(global const float* x, global const float* y, global float* sum) {
  const size_t i = get_global_id(0);
  sum[i] = x[i] + y[i];
}

// The product of two 4 x 4 matrices, with a work-item for each element.
kernel void multiply(global const float* a, global const float* b, global float* c) {
  const int row = get_global_id(1);
  const int column = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 4; ++k) sum += a[4 * row + k] * b[4 * k + column];
  c[4 * row + column] = sum;
}
