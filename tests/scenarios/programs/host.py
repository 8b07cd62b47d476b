"""Small OpenCL programs for the tests of record and analyze: host.py NAME [ARGUMENT...]."""
import ctypes
import os
import resource
import signal
import sys
import threading
import time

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


def with_atomic_svm():
    """Two plain launches, then one on memory that the host may change while it runs."""
    x, step = stepper("v / 3", START)
    step(0)
    step(1)
    flags = cl.svm_mem_flags
    shared = cl.svm_empty(context, flags.READ_WRITE | flags.SVM_FINE_GRAIN_BUFFER
                          | flags.SVM_ATOMICS, 4, F)
    launch("global float* s", "s[0] = 1;", 1, cl.SVM(shared))
    print(read(x, START)[0])


def launch(parameters, body, size, *arguments):
    """Builds and launches a kernel, whose body knows its work-item as i."""
    source = f"kernel void k({parameters}) {{ int i = get_global_id(0); {body} }}"
    build(source).k(queue, (size,), None, *arguments)


def on_start(parameter, body):
    """Passes START to a kernel as that parameter, and reads it back."""
    x = buffer(START)
    launch(parameter, body, len(START), x)
    print(read(x, START)[0])


def host_difference(gap):
    """Subtracts two results on the host, and sends the difference on as an argument."""
    points = F([0.3, 0.3 + float(gap)])
    energy, force = buffer(points), buffer(F([0]))
    launch("global float* e", "e[i] = 1000 + e[i] * e[i];", 2, energy)
    low, high = read(energy, points)
    launch("global float* f, float rise", "f[0] = 1 - 1024 * rise;", 1, force, high - low)
    print(read(force, F([0]))[0])


def second_stage(store):
    """Reads a result, and then makes a buffer of zeros, to which a kernel stores with `store`."""
    x, step = stepper("v / 3", START)
    step(0)
    read(x, START)
    y = buffer(0 * START)
    launch("global const float* x, global float* y", f"y[i] {store} 2 * x[i];", len(START), x, y)
    print(read(y, START)[0])


def host_memory(expression, default, ending):
    """Fills a buffer's memory without a map. The result is used in place, or read."""
    room = np.zeros(4096, F)
    shared = room[-room.ctypes.data % 4096 // 4:][:len(START)]
    shared[:] = default
    x = cl.Buffer(context, MEM.READ_WRITE | MEM.USE_HOST_PTR, hostbuf=shared)
    shared[:] = START / 1000
    launch("global float* x", f"float v = x[i]; x[i] = {expression};", len(START), x)
    queue.finish()
    print((read(x, START) if ending == "read" else shared)[0])


def variance(finisher):
    """The mean square less the squared mean, finished on the host or with 1/n as an argument."""
    data = 1000 + START[:250]
    sums = buffer(F([0, 0]))
    launch("global const float* x, global float* s",
           "for (int k = 0; k < 250; ++k) { s[0] += x[k]; s[1] += x[k] * x[k]; }",
           1, buffer(data), sums)
    if finisher == "kernel":
        launch("global float* s, float per", "s[0] = s[1] = s[1] * per - s[0] * per * s[0] * per;",
               1, sums, F(1 / 250))
    total, squares = read(sums, F([0, 0]))
    print(squares if finisher == "kernel" else squares / 250 - (total / 250) ** 2)


def offset_by(offset):
    """Subtracts an argument from values that are near it, which float does exactly."""
    x = buffer(F(offset) + START / 1000)
    launch("global float* x, float offset", "x[i] -= offset;", len(START), x, F(offset))
    print(read(x, START)[0])


def over_marker(marker, expression):
    """Stores into an output that the host has filled with a NaN or an infinity."""
    y = buffer(np.full_like(START, float(marker)))
    launch("global const float* x, global float* y", f"y[i] = {expression};", len(START),
           buffer(START), y)
    print(np.isfinite(read(y, START)).all())


def second_program(when):
    """Builds a program with a constant before a read, or after it and from the result."""
    source = "kernel void shift(global float* x) {{ x[get_global_id(0)] += {}f; }}"
    x, step = stepper("v / 3", START)
    early = build(source.format(0.5))
    step(0)
    result = read(x, START)[0]
    program = early if when == "before" else build(source.format(float(result).hex()))
    program.shift(queue, START.shape, None, x)
    print(read(x, START)[0])


def refused_launch(then):
    """Goes on after the driver has refused a work-group size, and may try another."""
    x, step = stepper("v / 3", START)
    twice = build("kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }").twice
    step(0)
    try:
        twice(queue, START.shape, (len(START) - 1,), x)
    except cl.Error:
        if then == "retry":
            twice(queue, START.shape, None, x)
    print(read(x, START)[0])


def late_input():
    """Sends data after a read. The data does not depend on what was read."""
    x, step = stepper("v / 3", START)
    for values in (START + F(1), START + F(2)):
        step(0)
        print(read(x, START)[0])
        cl.enqueue_copy(queue, x, values)


def cached(path):
    """Takes its kernel from a binary in that file, or else builds it and saves the binary there."""
    try:
        with open(path, "rb") as cache:
            program = cl.Program(context, context.devices, [cache.read()]).build()
        print("from the cache")
    except (OSError, cl.Error):
        program = build("kernel void k(global float* x) { x[0] /= 3; }")
        with open(path, "wb") as cache:
            cache.write(program.binaries[0])
        print("from source")
    x = buffer(START)
    program.k(queue, (1,), None, x)
    read(x, START)


def scaled(exponent):
    """Computes in float, and stores the results as doubles times a power of two."""
    x = buffer(START.astype(float))
    launch("global double* x", f"x[i] = ((float)x[i] / 3) * 0x1p{exponent};", len(START), x)
    print(read(x, START.astype(float))[0])


def from_file():
    x = buffer(START)
    with open("k.cl") as source:
        build(source.read()).k(queue, START.shape, None, x)
    print(read(x, START)[0])


def frames(bad):
    """Reads 20 frames of 4 MiB, of which one loses its digits."""
    frame = np.zeros(1 << 20, F)
    y = buffer(frame)
    draw = build("""kernel void draw(global float* y, int is_bad) {
  float a = is_bad ? 1e6f : 1;
  y[get_global_id(0)] = (1 + get_global_id(0) % 7 / 7.0f + a) - a;
}""").draw
    for n in range(20):
        draw(queue, frame.shape, None, y, np.int32(n == int(bad)))
        read(y, frame)
    print("drawn")


def until_one():
    """Adds 0.1 until the sum passes 1, which takes one step more in double."""
    x, step = stepper("v + 0.1f", F([0]))
    steps = 0
    while read(x, F([0]))[0] <= 1:
        step(steps)
        steps += 1
    print(steps)


def atomic_sum():
    """Adds 0.1 many times by compare-and-swap, and prints the error."""
    total = buffer(F([0]))
    launch("volatile global float* total", """for (int k = 0; k < 256; ++k) {
        union { uint bits; float value; } seen, next;
        do { seen.value = *total; next.value = seen.value + 0.1f; }
        while (atomic_cmpxchg((volatile global uint*)total, seen.bits, next.bits) != seen.bits);
    }""", 256, total)
    report_error(read(total, F([0])), np.array([0.1 * 256 * 256]))


def pointer_by_extension():
    """Launches a kernel on a buffer, and then on memory that an extension's function passes."""
    kernel = build("kernel void k(global float* x) { x[0] = sqrt(x[0]); }").k
    x = buffer(F([4]))
    kernel(queue, (1,), None, x)
    read(x, F([0]))
    shared = cl.fsvm_empty(context, 1, F)
    shared[0] = -1
    lookup = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
    lookup.restype = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_uint, ctypes.c_void_p)
    set_pointer = lookup(ctypes.c_void_p(platform.int_ptr), b"clSetKernelArgMemPointerINTEL")
    assert set_pointer(kernel.int_ptr, 0, shared.ctypes.data) == 0
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), None).wait()
    print(shared[0])


def take_descriptors(how):
    """Between two launches, takes the low descriptors away, or the right to open any."""
    x, step = stepper("v / 3", START)
    step(0)
    queue.finish()
    if how == "exhaust":
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
        step(1)
        queue.finish()
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    else:
        if how == "close":
            os.closerange(3, 64)
        own = os.open("own.bin", os.O_RDWR | os.O_CREAT)
        os.write(own, bytes(64))
        for descriptor in range(3, 64):
            os.dup2(own, descriptor)
        if how == "fork" and (child := os.fork()):
            os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        # The driver's threads do not survive a fork, so the child only makes a buffer.
        buffer(START) if how == "fork" else step(1)
    if how != "fork":
        read(x, START)
    os._exit(0)


def wait_after_launch():
    """Launches a kernel, says so, and waits for a signal."""
    stepper("v / 3", START)[1](0)
    print("launched", flush=True)
    time.sleep(60)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
