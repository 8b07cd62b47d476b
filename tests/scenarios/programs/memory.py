"""Programs that use the rarer parts of OpenCL's API: memory.py NAME [ARGUMENT...]."""
import ctypes
import sys
import time

import numpy as np
import pyopencl as cl
from host import F, MEM, START, buffer, build, context, launch, platform, queue, read, report_error
from host import stepper

OPENCL = ctypes.CDLL("libOpenCL.so.1")
COMPLETE = cl.command_execution_status.COMPLETE
CHANNEL = cl.channel_type
PIXELS = START.reshape(8, 8, 4)


def handle(thing):
    return ctypes.c_void_p(thing.int_ptr)


def direct_steps(home, change):
    """Fills shared memory and reads results there with no map.

    It may change the memory between steps, or release the buffer before it waits for the first.
    """
    room = np.zeros(4096, F)
    shared = room[-room.ctypes.data % 4096 // 4:][:len(START)]
    if home == "host":
        x = cl.Buffer(context, MEM.READ_WRITE | MEM.USE_HOST_PTR, hostbuf=shared)
    elif home == "mapped":
        x = cl.Buffer(context, MEM.READ_WRITE | MEM.ALLOC_HOST_PTR, START.nbytes)
        shared, _ = cl.enqueue_map_buffer(queue, x, cl.map_flags.WRITE, 0, START.shape, F)
    else:
        shared = cl.fsvm_empty(context, len(START), F)
        x = cl.SVM(shared)
    shared[:] = START
    step = build("kernel void k(global float* x) { x[get_global_id(0)] *= 0.7f; }").k
    for _ in range(5):
        step(queue, START.shape, None, x)
        if change == "release":
            x.release()
            queue.finish()
            break
        queue.finish()
        if change == "halve":
            shared[0] /= 2
    print(shared[1])


def without_waiting():
    """Reads in a callback, sends data that has not yet arrived, and gates work by user events."""
    cl.UserEvent(context)
    x, step = stepper("v / 3", START)
    got, called = np.empty_like(START), []

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    def when_done(*_):
        called.append(cl.enqueue_copy(queue, got, x, is_blocking=False))

    gate = cl.UserEvent(context)
    cl.enqueue_marker(queue, [gate])
    assert OPENCL.clSetEventCallback(handle(done := step(0)), COMPLETE, when_done, None) == 0
    gate.set_status(COMPLETE)
    while not called:
        time.sleep(0.001)
    done.wait()
    queue.finish()

    # The first queue's commands are enqueued first, but run after the second's.
    gate, late, passed = cl.UserEvent(context), np.zeros_like(START), np.zeros_like(START)
    y = cl.Buffer(context, MEM.READ_WRITE, START.nbytes)
    kept = [cl.enqueue_copy(queue, y, late, is_blocking=False, wait_for=[gate])]
    launch("global float* x, global const float* y", "x[i] += y[i];", len(START), x, y)
    kept.append(cl.enqueue_copy(queue, passed, x, is_blocking=False))
    kept.append(cl.enqueue_copy(queue, x, passed, is_blocking=False))
    step(1)
    cl.enqueue_copy(cl.CommandQueue(context), x, 2 * START)
    late[:] = START
    gate.set_status(COMPLETE)
    assert np.allclose(got, START / 3) and np.allclose(read(x, START), START)


def image(channel, shape=(8, 8), **more):
    return cl.Image(context, MEM.READ_WRITE | (MEM.COPY_HOST_PTR if "hostbuf" in more else 0),
                    cl.ImageFormat(cl.channel_order.RGBA, channel), shape, **more)


def pixels(source, like=PIXELS):
    values = np.empty_like(like)
    cl.enqueue_copy(queue, values, source, origin=(0, 0), region=(8, 8))
    return values


def image_filter(expression):
    """A function that sets each pixel of an image to an expression of another's pixel, v."""
    kernel = build(f"""kernel void filter(read_only image2d_t from, sampler_t how,
                                          write_only image2d_t to) {{
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 v = read_imagef(from, how, convert_float2(at) + 0.5f);
  write_imagef(to, at, {expression});
}}""").filter

    def apply(source, target, mode=cl.filter_mode.NEAREST):
        how = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, mode)
        kernel(queue, (8, 8), (8, 8), source, how, target).wait()  # PoCL keeps no sampler alive.
    return apply


def image_transfers():
    """Moves pixels in each way, filters them, and prints the error against double."""
    wide = np.zeros((8, 10, 4), F)
    wide[:, :8] = PIXELS
    first, second = image(CHANNEL.FLOAT, hostbuf=wide, pitches=(160,)), image(CHANNEL.FLOAT)
    cl.enqueue_fill_image(queue, first, F([1, 2, 3, 4]), (1, 1), (2, 3))
    cl.enqueue_copy(queue, first, wide, origin=(4, 4), region=(2, 2), pitches=(160,))
    cl.enqueue_copy(queue, first, buffer(START), offset=64, origin=(0, 6), region=(3, 2))
    cl.enqueue_copy(queue, second, first, src_origin=(0, 0), dest_origin=(0, 0), region=(8, 8))
    mapped = cl.enqueue_map_image(queue, second, cl.map_flags.WRITE, (0, 7), (8, 1), (8, 4), F)[0]
    mapped[2] = 0.5
    mapped.base.release(queue)
    given = pixels(second).astype(float)
    image_filter("(v + 1e3f) - 1e3f")(second, first)
    report_error(pixels(first), given)


def two_filters(between, mode):
    """Passes pixels from one launch to the next in an image of that channel type."""
    middle, last = image(getattr(CHANNEL, between)), image(CHANNEL.FLOAT)
    apply = image_filter("v * 0.7f")
    apply(image(CHANNEL.FLOAT, hostbuf=PIXELS), middle)
    apply(middle, last, getattr(cl.filter_mode, mode))
    report_error(pixels(last), PIXELS.astype(float) * 0.49)


def image_width():
    """Reads no pixel, since PoCL takes long to build each variant of a kernel that does."""
    x = buffer(F([0]))
    launch("read_only image2d_t from, sampler_t how, global float* x",
           "x[0] = get_image_width(from) + 1;", 1, image(CHANNEL.FLOAT, hostbuf=PIXELS),
           cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR), x)
    print(read(x, F([0]))[0])


def coarse_svm():
    """Passes two unaligned parts of one allocation, and prints the error against double."""
    shared = cl.csvm_empty(context, 512, F)
    with cl.SVM(shared).map_rw(queue) as mapped:
        mapped[:] = 0
    cl.enqueue_copy(queue, cl.SVM(shared[1:257]), START)
    launch("global float* x, global float* y", "x[i] = y[i] = (x[i] + 1e3f) - 1e3f;", 255,
           cl.SVM(shared[1:256]), cl.SVM(shared[257:]))
    with cl.SVM(shared).map_ro(queue) as mapped:
        report_error(mapped[np.r_[1:257, 257:512]], np.r_[START, START[:255]].astype(float))


def linked(options):
    """Makes subnormal numbers, in a program that is linked with these options."""
    unit = cl.Program(context, "kernel void k(global float* x) { x[get_global_id(0)] *= 1e-38f; }")
    x = buffer(START)
    cl.link_program(context, [unit.compile()], options).k(queue, START.shape, None, x)
    print(read(x, START)[0])


def command_buffer(use):
    """Looks up the functions for command buffers, and may run one."""
    lookup = OPENCL.clGetExtensionFunctionAddressForPlatform
    lookup.restype = ctypes.c_void_p
    create, finalize, enqueue = (
        ctypes.CFUNCTYPE(result, *[ctypes.c_void_p] * count)(lookup(handle(platform), name))
        for name, result, count in [(b"clCreateCommandBufferKHR", ctypes.c_void_p, 4),
                                    (b"clFinalizeCommandBufferKHR", ctypes.c_int, 1),
                                    (b"clEnqueueCommandBufferKHR", ctypes.c_int, 6)])
    stepper("v / 3", START)[1](0)
    if use == "call":
        commands = create(1, ctypes.byref(handle(queue)), None, None)
        assert finalize(commands) == 0 and enqueue(0, None, commands, 0, None, None) == 0
    queue.finish()


def refused_step():
    """The driver refuses one step of a loop, and the program goes on with the next."""
    kernel = build("kernel void k(global float* x, int n) { x[get_global_id(0)] += n; }").k
    x = buffer(START)
    for n in range(3):
        try:
            kernel(queue, START.shape, (len(START) - 1,) if n == 1 else None, x, np.int32(n))
        except cl.Error:
            pass
    print(read(x, START)[0])


def names():
    stepper("v / 3", START)[1](0).wait()
    print([device.name for each in cl.get_platforms() for device in each.get_devices()])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
