"""Programs with a known true error, which each prints: science.py NAME [ARGUMENT...]."""
import sys

import numpy as np
import pyopencl as cl
from host import F, MEM, START, buffer, build, context, queue, read
from pyopencl import array


def self_test(first):
    """A start-up test that overflows on purpose, and then the real work on whole numbers."""
    program = build("""
kernel void probe(global float* v) { v[get_global_id(0)] = exp(v[get_global_id(0)]); }
kernel void work(global float* x) {
  int i = get_global_id(0);
  float harmless = log(x[i] - 3);
  x[i] = sqrt(x[i] -
              1.5f) + (isfinite(harmless) ? 0 : 1);
}""")
    for kernel, values in [(program.probe, np.array([1, 100], F)),
                           (program.work, np.arange(float(first), 64, dtype=F))]:
        data = buffer(values)
        kernel(queue, values.shape, None, data)
        print(np.isnan(read(data, values)).sum())


def two_results():
    """One kernel keeps the digits of one buffer, and loses those of another."""
    shift = build("kernel void shift(global float* x, float by) {\n"
                  "  x[get_global_id(0)] = (x[get_global_id(0)] + by) - by;\n}").shift
    buffers = [buffer(START), buffer(START)]
    for data, by in zip(buffers, (0.5, 4096)):
        shift(queue, START.shape, None, data, F(by))
    print(*(abs(read(data, START) / START.astype(float) - 1).max() for data in buffers))


def unwritten():
    """Computes one output from a buffer that it never wrote, which holds what malloc left."""
    scale = build("""
kernel void scale(global const float* x, global const float* unset,
                  global float* y, global float* z) {
  int i = get_global_id(0);
  y[i] = x[i] / 3;
  z[i] = x[i] / unset[i];
}""").scale
    x, y, z = (buffer(START) for _ in range(3))
    scale(queue, START.shape, None, x, cl.Buffer(context, MEM.READ_WRITE, START.nbytes), y, z)
    read(y, START)
    print(np.isinf(read(z, START)).sum())


def handed_back():
    """Reads the result of one kernel, and hands it unchanged to another."""
    program = build("""
kernel void add(global float* x) { x[get_global_id(0)] += 4096; }
kernel void subtract(global float* y) { y[get_global_id(0)] -= 4096; }""")
    x = buffer(START)
    program.add(queue, START.shape, None, x)
    y = buffer(read(x, START))
    program.subtract(queue, START.shape, None, y)
    print(abs(read(y, START) / START.astype(float) - 1).max())


def counted():
    """Scales one output by a count that the host read, and that double would make otherwise."""
    program = build("""
kernel void count(global const float* x, global int* steps) {
  int n = 0;
  for (float sum = x[0]; sum < 4096; sum += 0.001f) ++n;
  *steps = n;
}
kernel void scale(global float* y, float by) { y[get_global_id(0)] *= by; }""")
    steps, y = buffer(np.zeros(1, np.int32)), buffer(START)
    program.count(queue, (1,), None, buffer(np.full(1, 4000, F)), steps)
    [n] = read(steps, np.zeros(1, np.int32))
    program.scale(queue, START.shape, None, y, F(n))
    print(abs(read(y, START) / (96000 * START.astype(float)) - 1).max())


def deviation():
    """Makes NaNs in float. With 1/9 rounded by the host, the same kernel in double does too."""
    spread = build("""
kernel void spread(global const float* x, global float* y, float per) {
  float sum = 0, squares = 0;
  for (int k = 0; k < 9; ++k) {
    const float v = x[9 * get_global_id(0) + k];
    sum += v;
    squares += v * v;
  }
  y[get_global_id(0)] = sqrt(squares * per - sum * per * sum * per);
}""").spread
    x = (1000 + np.random.default_rng(1).random((START.size, 9)) / 10).astype(F)
    y = buffer(START)
    spread(queue, START.shape, None, buffer(x), y, F(1 / 9))
    wide = x.astype(float)
    print(np.isnan(read(y, START)).sum(), ((wide ** 2).mean(1) < wide.mean(1) ** 2).sum())


def fixed_point():
    """Keeps forces as integers, in units of 2^-32."""
    pull = build("""
kernel void pull(global const float* x, global long* force) {
  const int i = get_global_id(0);
  force[i] += (long)(0x1p32f / (x[i] * x[i]));
}""").pull
    x, force = START + F(0.5), np.zeros(START.size, np.int64)
    on_device = buffer(force)
    pull(queue, x.shape, None, buffer(x), on_device)
    print(abs(read(on_device, force) * x.astype(float) ** 2 / 2 ** 32 - 1).max())


def filled_late():
    """Reads an array while the host's NaNs are still in it. A kernel copies them, to no effect."""
    program = build("""
kernel void set(global float2* p) { p[get_global_id(0)].y = 1; }
kernel void keep(global const float2* p, global float2* old) {
  old[get_global_id(0)] = p[get_global_id(0)];
}""")
    pairs = np.tile(np.array([2, np.nan], F), 64)
    p = buffer(pairs)
    program.set(queue, (1,), None, p)
    read(p, pairs)
    program.keep(queue, (64,), None, p, buffer(np.zeros_like(pairs)))
    program.set(queue, (64,), None, p)
    print(np.isnan(read(p, pairs)).sum())


def built_elsewhere():
    """Its source names a file that is not there, as that of a library may."""
    # The capitals keep the search for the source from finding it in this script.
    add = build("""#LINE 1 "/no/such/folder/rows.cl"
KERNEL VOID ADD(GLOBAL CONST FLOAT* X, GLOBAL FLOAT* Y) {
  FLOAT TOTAL = 0;
  FOR (INT K = 0; K < 4096; ++K) TOTAL += X[0];
  Y[GET_GLOBAL_ID(0)] = TOTAL;
}""".lower()).add
    y = buffer(START)
    add(queue, START.shape, None, buffer(np.full(1, 0.1, F)), y)
    read(y, START)


def darkest(stages):
    """Subtracts the least of some squares, which the host finds. `apart`, it sends them anew."""
    program = build("""
kernel void square(global const float* x, global float* y) {
  y[get_global_id(0)] = x[get_global_id(0)] * x[get_global_id(0)];
}
kernel void lower(global const float* y, float by, global float* z) {
  z[get_global_id(0)] = 1.1f * y[get_global_id(0)] + by;
}""")
    x, y, z = START + F(0.7), buffer(START), buffer(START)
    program.square(queue, x.shape, None, buffer(x), y)
    squares = read(y, x)
    if stages == "apart":
        squares = squares * F(1.5)
        y = buffer(squares)
    program.lower(queue, x.shape, None, y, -F(1.1) * squares.min(), z)
    read(z, x)


def through_image():
    """Reads a result, and hands it back unchanged as an image, which has no double."""
    program = build("""
kernel void add(global float* x) { x[get_global_id(0)] += 4096; }
kernel void subtract(read_only image2d_t x, global float* y) {
  y[get_global_id(0)] = read_imagef(x, (int2)(get_global_id(0), 0)).x - 4096;
}""")
    x, y = buffer(START), buffer(START)
    pixels = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
    image = cl.Image(context, MEM.READ_ONLY, pixels, shape=(START.size, 1))
    program.add(queue, START.shape, None, x)
    cl.enqueue_copy(queue, image, read(x, START), origin=(0, 0), region=(START.size, 1))
    program.subtract(queue, START.shape, None, image, y)
    print(abs(read(y, START) / START - 1).max())


def renewed():
    """Makes a new buffer for each step, and prints how many addresses the 40 of them had."""
    third = build("kernel void third(global float* x) { x[get_global_id(0)] /= 3; }").third
    addresses = set()
    for _ in range(40):
        x = buffer(START)
        addresses.add(x.int_ptr)
        third(queue, START.shape, None, x)
        read(x, START)
        queue.finish()
        x.release()
    print(len(addresses))


def padded(lane):
    """Sends vectors whose last lane is NaN, copies them whole, and reads one lane of the copy."""
    program = build(f"""
kernel void keep(global const float4* x, global float4* copy) {{
  copy[get_global_id(0)] = x[get_global_id(0)];
}}
kernel void use(global const float4* copy, global float* y) {{
  y[get_global_id(0)] = copy[get_global_id(0)].{lane} / 3;
}}""")
    vectors = START.copy()
    vectors[3::4] = np.nan
    copy, y = buffer(START), buffer(START)
    program.keep(queue, (64,), None, buffer(vectors), copy)
    program.use(queue, (64,), None, copy, y)
    print(np.isnan(read(y, START)).sum())


def pairs(layout):
    """Sums into a high and a low part, beside an ordinary value or in a buffer each."""
    store = {"beside": "high[g] = (float4)(largest, 0, sum);",
             "apart": "high[g] = sum.x; low[g] = sum.y;"}[layout]
    program = build(f"""
#pragma OPENCL FP_CONTRACT OFF
float2 renormalised(float a, float b) {{
  float s = a + b;
  return (float2)(s, b - (s - a));
}}
kernel void total(global const float* x, global float4* high, global float4* low) {{
  int g = get_global_id(0);
  float2 sum = 0;
  float largest = 0;
  for (int i = 0; i < 1000; ++i) {{
    float v = x[1000 * g + i], s = sum.x + v, t = s - sum.x;
    sum = renormalised(s, (sum.x - (s - t)) + (v - t) + sum.y);
    largest = fmax(largest, v);
  }}
  {store}
}}""")
    terms = np.random.default_rng(0).uniform(1, 2, (16, 1000)).astype(F)
    blank = np.zeros(64, F)
    high, low = buffer(blank), buffer(blank)
    program.total(queue, (16,), None, buffer(terms), high, low)
    got = read(high, blank).astype(float)
    sums = got[2::4] + got[3::4] if layout == "beside" else (got + read(low, blank))[::4]
    print(abs(sums / terms.astype(float).sum(axis=1) - 1).max())


def complex_steps():
    """PyOpenCL's complex numbers are unions, which it reaches through offsets in bytes."""
    turn = np.exp(1j * START).astype(np.complex64)
    factor = array.to_device(queue, turn)
    product = factor
    for _ in range(100):
        product = product * factor
    print(abs(product.get() / turn.astype(complex) ** 101 - 1).max())


def rows_of_bytes():
    """Passes floats as OpenCV does: as bytes, with the size of a row."""
    program = build("""
kernel void spread(global const uchar* source, int step, global uchar* target) {
  int column = get_global_id(0), row = get_global_id(1);
  int at = mad24(row, step, column * (int)sizeof(float));
  float v = *(global const float*)(source + at);
  *(global float*)(target + at) = (v * v + 100) - 100;
}""")
    target = buffer(0 * START)
    program.spread(queue, (16, 16), None, buffer(START), np.int32(64), target)
    print(abs(read(target, START) / START.astype(float) ** 2 - 1).max())


globals()[sys.argv[1]](*sys.argv[2:])
