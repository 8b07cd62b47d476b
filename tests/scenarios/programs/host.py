"""Small OpenCL programs for the tests of record and analyze: host.py NAME [ARGUMENT...]."""
import os
import signal
import sys
import threading

import numpy as np
import pyopencl as cl
from pyopencl import array

F = np.float32
platform = next(p for p in cl.get_platforms() if os.getenv("HOST_PLATFORM", "Portable") in p.name)
context = cl.Context(platform.get_devices()[:1])
queue = cl.CommandQueue(context)
MEM = cl.mem_flags


def build(source):
    return cl.Program(context, source).build()


def buffer(values):
    return cl.Buffer(context, MEM.READ_WRITE | MEM.COPY_HOST_PTR, hostbuf=values)


def read(device_buffer, like):
    values = np.empty_like(like)
    cl.enqueue_copy(queue, values, device_buffer)
    return values


def report_error(got, in_double):
    print(np.linalg.norm(got - in_double) / np.linalg.norm(in_double))


def lu(size="6"):
    """Solves a Hilbert system, and prints the error against NumPy's solution in double."""
    n = int(size)
    program = build("""
kernel void factors(global const float* a, global float* m, int n, int k) {
  int i = get_global_id(0);
  if (i > k) m[i] = a[i * n + k] / a[k * n + k];
}
kernel void eliminate(global float* a, global float* b, global const float* m, int n, int k) {
  int i = get_global_id(0);
  if (i <= k) return;
  for (int j = k; j < n; ++j) a[i * n + j] -= m[i] * a[k * n + j];
  b[i] -= m[i] * b[k];
}
kernel void substitute(global const float* a, global const float* b, global float* x, int n) {
  for (int i = n - 1; i >= 0; --i) {
    float sum = b[i];
    for (int j = i + 1; j < n; ++j) sum -= a[i * n + j] * x[j];
    x[i] = sum / a[i * n + i];
  }
}""")
    matrix = (1 / (1 + np.add.outer(np.arange(n), np.arange(n)))).astype(F)
    right = matrix.sum(axis=1)
    a, b, m, x = buffer(matrix), buffer(right), buffer(0 * right), buffer(0 * right)
    for k in range(n - 1):
        program.factors(queue, (n,), None, a, m, np.int32(n), np.int32(k))
        program.eliminate(queue, (n,), None, a, b, m, np.int32(n), np.int32(k))
    program.substitute(queue, (1,), None, a, b, x, np.int32(n))
    report_error(read(x, right), np.linalg.solve(matrix.astype(float), right.astype(float)))


def stepper(expression, start):
    """A buffer that holds `start`, and a function that sets each v in it to the expression."""
    step = build("kernel void advance(global float* x, int n) {\n"
                 f"  float v = x[get_global_id(0)];\n  x[get_global_id(0)] = {expression};\n}}")
    x, kernel = buffer(start), step.advance
    return x, lambda n: kernel(queue, start.shape, None, x, np.int32(n))


START = np.random.default_rng(1).uniform(0.2, 0.8, 256).astype(F)


def iterate(expression, count, ending=""):
    x, step = stepper(expression, START)
    for n in range(int(count)):
        step(n)
    print(read(x, START)[0], flush=True)
    print("to the error stream", file=sys.stderr, flush=True)
    if ending.startswith("SIG"):
        signal.signal(signal.SIGSEGV, signal.SIG_DFL)  # PoCL's compiler has set a handler.
        os.kill(os.getpid(), getattr(signal, ending))
    sys.exit(int(ending or 0))


def wave(count="400"):
    """Steps a wave equation, and prints the error against the same steps in double."""
    program = build("""
kernel void move(global float* u, global const float* v, float dt) {
  u[get_global_id(0)] += dt * v[get_global_id(0)];
}
kernel void pull(global const float* u, global float* v, float dt) {
  int i = get_global_id(0), n = get_global_size(0);
  v[i] += dt * (u[(i + 1) % n] - 2 * u[i] + u[(i + n - 1) % n]);
}""")
    u, v, dt = buffer(START), buffer(0 * START), F(0.3)
    u64, v64 = START.astype(float), np.zeros(len(START))
    move, pull = program.move, program.pull
    for _ in range(int(count)):
        pull(queue, START.shape, None, u, v, dt)
        move(queue, START.shape, None, u, v, dt)
        v64 += float(dt) * (np.roll(u64, -1) - 2 * u64 + np.roll(u64, 1))
        u64 += float(dt) * v64
    report_error(read(u, START), u64)


def through_host(factor):
    """Takes the state through the host after each step, which multiplies it by `factor`."""
    x, step = stepper("3.9f * v * (1 - v)", START)
    for n in range(60):
        step(n)
        cl.enqueue_copy(queue, x, read(x, START) * F(factor))
    step(60)
    read(x, START)


def fresh_data(count):
    """Writes new data before each launch, so that the trace grows."""
    x, step = stepper("v + 1", np.zeros(1 << 18, F))
    for n in range(int(count)):
        cl.enqueue_copy(queue, x, np.random.default_rng(n).random(1 << 18, F))
        step(n)
    print("finished", read(x, START)[0])


def transfers():
    """Uses each way of moving data and of building a program, in two threads with a queue each."""
    helper = cl.Program(context, "float third(float v) { return v / 3; }")
    caller = cl.Program(context, """float third(float v);
kernel void mix_in(global float* x, global const float* y, local float* near, float2 by) {
  near[get_local_id(0)] = third(y[get_global_id(0)]);
  x[get_global_id(0)] = x[get_global_id(0)] * by.x + near[get_local_id(0)] + by.y;
}""")
    linked = cl.link_program(context, [helper.compile(), caller.compile()])

    def work(seed):
        own, kernel = cl.CommandQueue(context), cl.Kernel(linked, "mix_in")
        shared = np.random.default_rng(seed).random(4096, F)
        x = cl.Buffer(context, MEM.READ_WRITE | MEM.USE_HOST_PTR, hostbuf=shared)
        y = cl.Buffer(context, MEM.READ_WRITE, shared.nbytes)
        half = x.get_sub_region(8192, 8192)
        for n in range(10):
            cl.enqueue_fill_buffer(own, y, F(n), 0, shared.nbytes)
            cl.enqueue_copy(own, y, x, byte_count=4096, src_offset=1024)
            cl.enqueue_copy(own, y, START, dst_offset=4096, is_blocking=False)
            cl.enqueue_copy(own, y, START, buffer_origin=(16, 1), host_origin=(0, 0),
                            region=(32, 4), buffer_pitches=(512,), host_pitches=(64,))
            kernel(own, (1024,), (16,), half, y, cl.LocalMemory(64), F([0.7, n]),
                   global_offset=(32,))
            mapped, _ = cl.enqueue_map_buffer(own, x, cl.map_flags.READ | cl.map_flags.WRITE, 0,
                                              shared.shape, F)
            mapped[n] = 2
            mapped.base.release(own)
        late = np.empty_like(shared)
        cl.enqueue_copy(own, late, x, is_blocking=False).wait()

    threads = [threading.Thread(target=work, args=(seed,)) for seed in (1, 2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def arrays():
    """Uses PyOpenCL's own kernels on a slice, and prints the error against double."""
    x = array.to_device(queue, START)[16:]
    report_error(((x + F(1e3)) - F(1e3)).get(), START[16:].astype(float))


def with_memory(kind):
    """Two plain launches, then one that takes an image or shared virtual memory."""
    x, step = stepper("v / 3", START)
    step(0)
    step(1)
    if kind == "image":
        image = cl.image_from_array(context, START.reshape(16, 16), 1)
        build("kernel void look(read_only image2d_t i, global float* x) {"
              "  x[0] = get_image_width(i); }").look(queue, (1,), None, image, x)
    else:
        shared = cl.SVM(cl.csvm_empty(context, 4, F))
        build("kernel void put(global float* s) { s[0] = 1; }").put(queue, (1,), None, shared)
    print(read(x, START)[0])


globals()[sys.argv[1]](*sys.argv[2:])
