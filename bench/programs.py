#!/usr/bin/env python3
"""Times a gate and `record`, and measures how `kernel` and `analyze` grow. Needs PyOpenCL.

Exits with 1 if a target is missed.
"""

import json
import sys
from pathlib import Path

from runner import Runner, Timed, check_growth, run_parts, timed

GATED = ("acos,asin,atan,cbrt,cos,cosh,erf,exp,exp2,expm1,hypot,log,log1p,log2,pow,sin,sinh,sqrt,"
         "tan,tanh")
# Arguments: the launches, and the work-items. It prints the seconds of one launch.
STEPPER = """
import sys, time, numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
step = cl.Program(context, '''kernel void advance(global float* x) {
  float v = x[get_global_id(0)];
  for (int k = 0; k < 20; ++k) v = v * 0.999f + 0.3f / (1 + v * v);
  x[get_global_id(0)] = v; }''').build().advance
launches, values = int(sys.argv[1]), np.random.default_rng(1).random(int(sys.argv[2]), 'f4')
x = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
step(queue, values.shape, (64,), x).wait()
start = time.monotonic()
for _ in range(launches - 1):
    step(queue, values.shape, (64,), x)
cl.enqueue_copy(queue, values, x)
print((time.monotonic() - start) / (launches - 1))
"""


def gate(runner: Runner) -> None:
    selection, caches = f"--function {GATED} --effort quick", runner.empty_caches()
    runner.clprec(f"{selection} --write-known {runner.scratch}/known", caches)
    run = runner.clprec(f"{selection} --known {runner.scratch}/known", caches)
    runner.check(f"a gate of 20 functions ({len(run.cases())} cases), warm", f"{run.seconds:.1f} s",
                 "5", run.seconds < 5)


def long_kernel(runner: Runner) -> Path:
    """200 lines of arithmetic on eight variables, with one cancellation."""
    lines = [f"  float v{n} = x[get_global_id(0)] + {n};" for n in range(8)]
    for n in range(189):
        own, other = f"v{n % 8}", f"v{(n + 3) % 8}"
        lines.append(f"  {own} = ({own} + 1e4f) - 1e4f;" if n == 180 else
                     f"  {own} = {own} * 0.9f + 0.{n + 1}f / (1 + {other} * {other});")
    path = runner.scratch / "long.cl"
    path.write_text("\n".join([
        "kernel void k(global const float* x, global float* y) {", *lines,
        "  y[get_global_id(0)] = v0 + v1 + v2 + v3 + v4 + v5 + v6 + v7;", "}"]))
    return path


def kernel_run(runner: Runner, path: Path, items: int, questions: str) -> Timed:
    return runner.clprec(f"kernel {path} --global {items} --local 64 {questions} "
                         "--arg random:float:1/item:0:1 --arg out:float:1/item")


def items_of_ten_milliseconds(runner: Runner, path: Path) -> int:
    probe = json.loads(kernel_run(runner, path, 1 << 16, "").output)
    return int((1 << 16) * 0.01 / probe["devices"][0]["precision"]["float_seconds"]) // 64 * 64


def lines(runner: Runner) -> None:
    path = runner.scratch / "short.cl"
    path.write_text("kernel void k(global const float* x, global float* y) {\n"
                    "y[get_global_id(0)] = (x[get_global_id(0)] / 3 + 1e3f) - 1e3f; }")
    small, large = (kernel_run(runner, path, count, "--lines --tolerance 1e-6 --measure norm")
                    for count in (1 << 12, 1 << 24))
    ratio = (large.peak_mib - small.peak_mib) / 128
    runner.check("--lines: memory for 128 MiB of buffers, less the constant", f"{ratio:.1f} x", "5",
                 ratio <= 5)


def step(runner: Runner, launches: int, items: int, trace: str = "") -> Timed:
    recorder = [runner.programs["clprec"], "record", "--output", trace, "--"] if trace else []
    return timed([*recorder, sys.executable, "-c", STEPPER, str(launches), str(items)],
                 runner.environment, {0})


def items_of_a_millisecond(runner: Runner) -> int:
    return int(65536 * 1e-3 / float(step(runner, 500, 65536).output)) // 64 * 64


def programs(runner: Runner) -> None:
    items = items_of_a_millisecond(runner)
    short, long = (str(runner.scratch / name) for name in ("short.trace", "long.trace"))
    step(runner, 1000, items, short)
    alone, recorded = step(runner, 10000, items), step(runner, 10000, items, long)
    print(f"10,000 launches of {float(alone.output) * 1e3:.2f} ms take {alone.seconds:.1f} s")
    added = recorded.seconds / alone.seconds - 1
    runner.check("recording them adds", f"{added:.0%}", "20%", added < 0.2)
    runs = [runner.clprec(f"analyze {trace}") for trace in (short, long)]
    check_growth(runner, "1,000 and 10,000 launches", *runs)


def memory(runner: Runner) -> None:
    peaks = []
    for items in (1 << 12, 1 << 24):
        trace = str(runner.scratch / f"{items}.trace")
        step(runner, 2, items, trace)
        peaks.append(runner.clprec(f"analyze {trace} --tolerance 1e-4").peak_mib)
    ratio = (peaks[1] - peaks[0]) / 64
    runner.check("analyze's memory for a buffer of 64 MiB, less the constant", f"{ratio:.1f} x",
                 "5", ratio <= 5)


if __name__ == "__main__":
    sys.exit(run_parts(__doc__, [gate, lines, programs, memory]))
