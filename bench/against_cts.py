#!/usr/bin/env python3
"""Times clprec beside the Khronos CTS's test_bruteforce, on one driver, and checks the targets.

Build the CTS outside this repository and give its path. Exits with 1 if a target is missed.
"""

import argparse
import csv
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from runner import Runner, Timed, worst_inputs

ROOT = Path(__file__).parent.parent
NOT_MATH = {"clamp", "cross", "degrees", "distance", "dot", "fast_distance", "fast_length",
            "fast_normalize", "length", "max", "min", "mix", "normalize", "radians", "sign",
            "smoothstep", "step"}
SEARCHED = ["asin", "atan", "cbrt", "cos", "erf", "exp", "log", "sin", "sinh", "tan"]
SEARCH_SECONDS = 2.0
RESOLUTION_ULP = 1e-4


def math_functions(unary: bool) -> str:
    with open(ROOT / "tests/data/bounds.csv", encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["function"] not in NOT_MATH]
    return ",".join(row["function"] for row in rows
                    if not unary or row["signature"].count(";") == row["signature"].count("*"))


def scalar(function: str, type_name: str, span: str = "") -> str:
    inputs = f"--range {span}" if span else "--search 0"
    return f"--function {function} --type {type_name} --width 1 --effort exhaustive {inputs}"


def side_by_side(runner: Runner, function: str, type_name: str, repeats: int) -> float:
    """clprec's speed-up over the CTS on 2^32 scalar inputs.

    On a GPU only clprec's sweep is timed; on a CPU, its whole process.
    """
    pairs = [(runner.clprec(scalar(function, type_name)), runner.cts([function], type_name))
             for _ in range(repeats)]
    ours = sorted((pair[0] for pair in pairs), key=lambda run: run.seconds)[repeats // 2]
    theirs = statistics.median(pair[1].seconds for pair in pairs)
    case = ours.cases()[0]
    sweep: float = case["cost"]["sweep_seconds"]
    on_cpu = runner.device["kind"] == "cpu"
    floor = runner.kernel_alone(function) if on_cpu else ours.kernel_seconds()
    print(f"{type_name} {function}: sweep {sweep:.3f} s, start-up and compilation "
          f"{ours.seconds - sweep:.2f} s, kernel alone {floor:.3f} s, "
          f"CTS {theirs:.1f} s; {case['screen']} screen, largest error {case['max_ulp']:.4f}")
    return theirs / (ours.seconds if on_cpu else sweep)


def sweeps(runner: Runner, repeats: int) -> None:
    def check(what: str, ratio: float, target: int) -> None:
        runner.check(what, f"{ratio:.1f} x", str(target), ratio >= target)

    if runner.device["kind"] != "cpu":
        for function, type_name, target in [("exp", "float", 200), ("log", "float", 200),
                                            ("sin", "float", 200), ("pow", "float", 50),
                                            ("sin", "double", 50)]:
            ratio = side_by_side(runner, function, type_name, repeats)
            check(f"{type_name} {function}, sweep", ratio, target)
    elif runner.device["platform"] == "Portable Computing Language":
        check("float exp, whole process", side_by_side(runner, "exp", "float", repeats), 4)
    else:
        ratios = [side_by_side(runner, name, "float", repeats) for name in ("exp", "log", "sin")]
        check("float exp, log, sin, whole process", statistics.geometric_mean(ratios), 6)


def check_time(runner: Runner, what: str, run: Timed, target: int) -> None:
    cases = run.cases()
    on_device = sum(case["screen"] == "device" for case in cases)
    errors = sum(case["status"] == "error" for case in cases)
    print(f"{what}: {len(cases)} cases, {errors} errors, {on_device} screened on the device, "
          f"kernels alone {run.kernel_seconds():.1f} s, largest process {run.peak_mib:.0f} MiB")
    runner.check(what, f"{run.seconds:.1f} s", str(target), run.seconds <= target)


def short_runs(runner: Runner, _repeats: int) -> None:
    if runner.device["kind"] == "cpu":
        what, arguments, targets = "quick run", "--effort quick", (60, 10)
        run = runner.clprec("")
        check_time(runner, "standard run, cold", run, 120)
        runner.check("standard run, memory", f"{run.peak_mib:.0f} MiB", "1024", run.peak_mib < 1024)
    else:
        what, targets = "every unary float function", (60, 20)
        arguments = f"--function {math_functions(True)} --type float --effort exhaustive"
    caches = runner.empty_caches()
    for state, target in zip(("cold", "warm"), targets):
        check_time(runner, f"{what}, {state}", runner.clprec(arguments, caches), target)


def everything(runner: Runner, _repeats: int) -> None:
    if runner.device["kind"] != "cpu":
        run = runner.clprec(f"--function {math_functions(False)} --effort exhaustive")
        check_time(runner, "every math function, exhaustive, cold", run, 300)


def wrong_everywhere(runner: Runner, _repeats: int) -> None:
    source = runner.scratch / "wrong.cl"
    # On a CPU, sweeping sin or 2^32 doubles takes minutes in the kernel alone (with PoCL), which
    # would hide the time to judge the results. So a CPU gets no sin, and a range of doubles.
    cases = [("exp", "float", ""), ("sin", "float", ""), ("exp", "double", "")]
    if runner.device["kind"] == "cpu":
        cases = [("exp", "float", ""), ("exp", "double", "1:1.00000002")]
    for function, real, span in cases:
        bits = "uint" if real == "float" else "ulong"
        source.write_text(f"{real} right({real} x) {{ return {function}(x); }}\n"
                          f"{real} wrong({real} x) {{ const {real} r = right(x); return "
                          f"isfinite(r) ? as_{real}(as_{bits}(r) ^ 64) : 3; }}\n")
        arguments = f"{scalar(function, real, span)} --impl {source}"
        right, wrong = (runner.clprec(arguments + name).cases()[0] for name in (":right", ":wrong"))
        ratio = wrong["cost"]["sweep_seconds"] / right["cost"]["sweep_seconds"]
        share = wrong["violations"] / wrong["inputs"]
        runner.check(f"{real} {function}, wrong on {share:.1%} of inputs, sweep",
                     f"{ratio:.1f} x", "3 at most", ratio <= 3)


def search(runner: Runner, _repeats: int) -> None:
    if runner.device["kind"] == "cpu":
        return
    caches = runner.empty_caches()
    selection = f"--function {','.join(SEARCHED)} --type double --width 1 --workers 1"
    found = runner.clprec(f"{selection} --effort quick --search {SEARCH_SECONDS}", caches).cases()
    sampled = dict.fromkeys(SEARCHED, 0.0)
    seconds = dict.fromkeys(SEARCHED, 0.0)
    seed = 0
    while left := [name for name in SEARCHED if seconds[name] < SEARCH_SECONDS]:
        seed += 1
        run = runner.clprec(f"{scalar(','.join(left), 'double')} --workers 1 --seed {seed}", caches)
        for case in run.cases():
            sampled[case["function"]] = max(sampled[case["function"]], case["max_ulp"])
            seconds[case["function"]] += case["cost"]["sweep_seconds"]
    theirs = worst_inputs(runner.cts(SEARCHED, "double", "-w"))
    for case in found:
        name, error = case["function"], case["search"]["max_ulp"]
        call = runner.clprec(f"eval {name} {theirs[name]} --type double", caches)
        peer = json.loads(call.output)["results"][0]["ulp"]
        runner.check(f"double {name}, search", f"{error:.4f}",
                     f"{sampled[name]:.4f} (random) and {peer:.4f} (the CTS's input)",
                     error >= max(sampled[name], peer) - RESOLUTION_ULP)


PARTS: dict[str, Callable[[Runner, int], None]] = {
    "sweeps": sweeps, "short": short_runs, "wrong": wrong_everywhere, "search": search,
    "everything": everything}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cts", help="the CTS's test_bruteforce binary")
    parser.add_argument("--icd", default="libpocl.so.2",
                        help="an .icd file or driver library (default: PoCL)")
    parser.add_argument("--clprec", default=str(ROOT / "build/clprec"))
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 100), metavar="N",
                        help="pairs of sweeps; the medians are compared (default 3)")
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    arguments = parser.parse_args()
    for program in (arguments.clprec, arguments.cts):
        if not (os.path.isfile(program) and os.access(program, os.X_OK)):
            parser.error(f"{program} is not a program")
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(arguments.clprec, arguments.cts, arguments.icd, Path(scratch))
        print(f"{runner.device['name']}, driver {runner.device['driver_version']}, "
              f"{len(os.sched_getaffinity(0))} host cores", flush=True)
        for part in arguments.only:
            PARTS[part](runner, arguments.repeats)
        return int(runner.missed)


if __name__ == "__main__":
    sys.exit(main())
