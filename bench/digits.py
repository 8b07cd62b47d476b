#!/usr/bin/env python3
"""Times real kernels as `clprec digits` rewrites them, and counts its wrong answers on solvers
that stop early and on outputs near the tolerance. Needs PyOpenCL, CLBlast and clFFT.

Exits with 1 if a target is missed.
"""

import json
import math
import statistics
import sys
from collections import Counter
from pathlib import Path

from runner import Runner, run_parts, timed

# Arguments: a log, the driver's cache, and the side of a matrix. Each run appends to the log the
# seconds of each routine, and how many files the cache has.
LIBRARY_CALLS = """
import ctypes as c, json, pathlib, sys, time, numpy as np, pyopencl as cl
from pyopencl import array, clmath
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
n, size, real = int(sys.argv[3]), c.c_size_t, c.c_float
values = np.random.default_rng(1).uniform(0.5, 1, (3, n * n)).astype('f4')
x, y, z = (array.to_device(queue, row) for row in values)
blas, fft = c.CDLL('libclblast.so.1'), c.CDLL('libclFFT.so.2')
handle = lambda thing: c.c_void_p(thing.int_ptr)
on_queue = c.byref(handle(queue))
part = lambda a, stride: (handle(a.data), size(0), size(stride))
m, all_of = size(n // 4), size(n * n)
plan = size()
fft.clfftSetup(None)
fft.clfftCreateDefaultPlan(c.byref(plan), handle(context), 1, c.byref(size(256)))
fft.clfftSetPlanBatchSize(plan, size(n * n // 512))
fft.clfftSetResultLocation(plan, 2)

def call(name, *arguments):
    assert getattr(blas, 'CLBlastS' + name)(*arguments, on_queue, None) == 0

def transform():
    assert fft.clfftEnqueueTransform(plan, -1, 1, on_queue, 0, None, None, c.byref(handle(x.data)),
                                     c.byref(handle(z.data)), None) == 0

routines = {
    'CLBlast gemm': lambda: call('gemm', 101, 111, 111, m, m, m, real(1), *part(x, n), *part(y, n),
                                 real(0), *part(z, n)),
    'CLBlast gemv': lambda: call('gemv', 101, 111, size(n), size(n), real(1), *part(x, n),
                                 *part(y, 1), real(0), *part(z, 1)),
    'CLBlast axpy': lambda: call('axpy', all_of, real(0.3), *part(x, 1), *part(z, 1)),
    'CLBlast nrm2': lambda: call('nrm2', all_of, *part(z, 1)[:2], *part(x, 1)),
    'clFFT': transform,
    'PyOpenCL dot': lambda: array.dot(x, y),
    'PyOpenCL divide': lambda: z._div(z, x, y),
    'PyOpenCL exp': lambda: clmath.exp(x),
    'PyOpenCL sin': lambda: clmath.sin(x)}
seconds = {}
for name, routine in routines.items():
    times = []
    for _ in range(5):
        start = time.perf_counter()
        routine()
        queue.finish()
        times.append(time.perf_counter() - start)
    seconds[name] = min(times)
print(array.dot(x, y).get())
fft.clfftTeardown()
files = sum(p.is_file() and p.stat().st_size > 0 for p in pathlib.Path(sys.argv[2]).rglob('*'))
print(json.dumps([seconds, files]), file=open(sys.argv[1], 'a'))
"""


def slowdown(runner: Runner) -> None:
    is_gpu = runner.device["kind"] == "gpu"
    log, caches = runner.scratch / "times", runner.empty_caches()
    command = [runner.programs["clprec"], "digits", "--runs", "3", "--json", "-", "--",
               sys.executable, "-c", LIBRARY_CALLS, str(log), caches["POCL_CACHE_DIR"],
               "8192" if is_gpu else "2048"]
    found = json.loads(timed(command, {**caches, "PYOPENCL_CTX": "0"}, {0}).output)
    runs = [json.loads(line) for line in log.read_text().splitlines()]
    # Two plain runs come first, and then one that compiles the rewritten kernels. A plain one ends.
    unrounded = runs[2]
    plain, at_random = runs[:2] + runs[-1:], runs[3:3 + found["random_runs"]]
    ratios = []
    for name in runs[0][0]:
        before, after = (min(seconds[name] for seconds, _ in some) for some in (plain, at_random))
        print(f"{name:<20}{before * 1e3:9.2f} ms{after * 1e3:9.2f} ms{after / before:7.1f} x")
        ratios.append(after / before)
    mean, target = statistics.geometric_mean(ratios), 4 if is_gpu else 8
    runner.check("rewritten against plain, geometric mean", f"{mean:.1f} x", f"{target} at most",
                 mean <= target)
    added = at_random[-1][1] - unrounded[1]
    runner.check("files that random runs add to the driver's cache", str(added), "0",
                 added == 0 and unrounded[1] > runs[1][1])


def solvers(runner: Runner) -> None:
    """A solve has a shared error if it errs by over three times its largest move."""
    results, truths = runner.scratch / "solves.npz", runner.scratch / "truths.json"
    program = [sys.executable, str(Path(__file__).parent / "solves.py")]
    environment = {**runner.empty_caches(), "PYOPENCL_CTX": "0"}
    timed([*program, str(results), str(truths)], environment, {0})
    command = [runner.programs["clprec"], "digits", "--measure", "norm", "--file", str(results),
               "--json", "-", "--", *program, str(results)]
    truth = json.loads(truths.read_text())
    rows: dict[str, list[tuple[bool, bool, bool]]] = {}
    for output in json.loads(timed(command, environment, {0, 3}).output)["outputs"]:
        name = output["name"].rpartition(":")[2]
        move, shared = output["largest_move"], output["shared_error"] or 0
        rows.setdefault(name.partition("-")[0], []).append(
            (move < truth[name] / 3, max(move, shared) < truth[name] / 3,
             move >= truth[name] and shared > 10 * move))
    print(f"{'':<12}{'solves':>8}{'shared error':>14}{'of those unseen':>17}{'needless doubt':>16}")
    for method, row in rows.items():
        shared, unseen, needless = map(sum, zip(*row))
        print(f"{method:<12}{len(row):8}{shared:14}{unseen:17}{needless:16}")


def near_tolerance(runner: Runner) -> None:
    """Counts the verdicts on single numbers and arrays, by their true error in tolerances."""
    tolerance, limits = 1e-5, [1, 3, 30, math.inf]
    folder, truths = runner.scratch / "near", runner.scratch / "truths.json"
    folder.mkdir()
    program = [sys.executable, str(Path(__file__).parent / "near_tolerance.py"), str(folder)]
    environment = {**runner.empty_caches(), "PYOPENCL_CTX": "0"}
    timed([*program, str(truths)], environment, {0})
    command = [runner.programs["clprec"], "digits", "--measure", "element",
               *(f"--file={archive}" for archive in folder.iterdir()),
               "--tolerance", str(tolerance), "--json", "-", "--", *program]
    truth = json.loads(truths.read_text())
    counts: Counter[tuple[str, float, str]] = Counter()
    for output in json.loads(timed(command, environment, {1}).output)["outputs"]:
        limit = next(limit for limit in limits if truth[output["name"]] <= limit * tolerance)
        shape_and_kind = Path(output["name"]).stem
        for row in (shape_and_kind, shape_and_kind.partition(",")[0] + "s"):
            counts[row, limit, output["as_written"]] += 1
    print(f"{'meets/unknown/misses':<24}" + "".join(f"{f'up to {x}':>14}" for x in limits))
    for row in sorted({row for row, _, _ in counts}):
        cells = ("/".join(str(counts[row, limit, verdict])
                          for verdict in ("meets", "unknown", "misses")) for limit in limits)
        print(f"{row:<24}" + "".join(f"{cell:>14}" for cell in cells))


if __name__ == "__main__":
    sys.exit(run_parts(__doc__, [slowdown, solvers, near_tolerance]))
