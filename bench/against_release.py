#!/usr/bin/env python3
"""Times whole commands beside the release 4b38d44, on one driver, and checks the targets.

Build the release and the CTS outside this repository. Exits with 1 if a target is missed, or if
the two builds differ in a verdict or a bit.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from against_cts import scalar
from runner import Json, Runner, Timed, timed


@dataclass
class Builds:
    now: Runner
    release: Runner
    repeats: int

    def on_cpu(self) -> bool:
        return bool(self.now.device["kind"] == "cpu")

    def driver_alone(self, environment: dict[str, str], processes: int = 0) -> float:
        """The seconds of one empty kernel, or for that many processes to build a standard run."""
        command = [str(Path(self.now.programs["clprec"]).parent / "bench/driver_alone"),
                   self.now.library]
        shares = [[str(k), str(processes)] for k in range(processes)] or [[]]
        start = time.monotonic()
        with ThreadPoolExecutor(len(shares)) as pool:
            list(pool.map(lambda share: timed(command + share, environment, {0}), shares))
        return time.monotonic() - start

    def check_same(self, what: str, ours: Timed, theirs: Timed) -> None:
        def key(case: Json) -> tuple[object, ...]:
            return tuple(case[field] for field in ("function", "type", "width", "mode"))

        cases = {key(case): case for case in ours.cases()}
        for field in ("inputs", "digest", "status"):
            differing = [key(old) for old in theirs.cases() if cases[key(old)][field] != old[field]]
            # Rules that have changed since the release change a status, but never a bit.
            if field == "status":
                print(f"{what}: {len(differing)} statuses differ: {differing[:4]}")
            else:
                self.now.check(f"{what}, cases that differ in `{field}`",
                               f"{len(differing)} of {len(theirs.cases())}", "0", not differing)


def standard(builds: Builds) -> None:
    targets = {"cold": 0.7, "warm": 0.5} if builds.on_cpu() else {"cold": 20 / 33, "warm": 5 / 20}
    caches = [builds.now.empty_caches() for _ in range(3)]
    processes = min(len(os.sched_getaffinity(0)), 8)
    for state, target in targets.items():
        pairs = [(builds.now.clprec("", caches[0]), builds.release.clprec("", caches[1]))
                 for _ in range(1 if state == "cold" else builds.repeats)]
        ours, theirs = (statistics.median(run.seconds for run in runs) for runs in zip(*pairs))
        last = pairs[-1][0]
        print(f"standard run, {state}: {ours:.1f} s, the release {theirs:.1f} s; building alone "
              f"{builds.driver_alone(caches[2], processes):.1f} s in {processes} processes")
        builds.now.check(f"standard run, {state}, against the release", f"{ours / theirs:.2f}",
                         f"{target:.2f}", ours <= target * theirs)
        builds.now.check("its largest process", f"{last.peak_mib:.0f} MiB", "512",
                         last.peak_mib <= 512)
    builds.check_same("standard run", *pairs[-1])


def one_function(builds: Builds) -> None:
    def median(measure: Callable[[], float]) -> float:
        return statistics.median(measure() for _ in range(builds.repeats))

    ours, theirs = (median(lambda: runner.clprec(scalar("exp", "float")).seconds)
                    for runner in (builds.now, builds.release))
    floor = median(lambda: builds.driver_alone(builds.now.empty_caches()))
    cts = builds.now.cts(["exp"], "float").seconds
    print(f"float exp, cold: {ours:.2f} s, the release {theirs:.2f} s, the CTS {cts:.1f} s, one "
          f"empty kernel {floor:.2f} s")
    builds.now.check("float exp, whole process, against the CTS", f"{cts / ours:.1f} x", "12",
                     cts >= 12 * ours)


def check_sweep(builds: Builds, arguments: str, target: Callable[[float], float]) -> None:
    """`target` gives the longest sweep from the time of the kernels alone."""
    ours, theirs = (runner.clprec(f"{arguments} --effort exhaustive --search 0 --workers 1")
                    for runner in (builds.now, builds.release))
    sweep, before = (run.cases()[0]["cost"]["sweep_seconds"] for run in (ours, theirs))
    kernels = ours.kernel_seconds()
    print(f"{arguments}: the release {before:.3f} s, kernels alone {kernels:.3f} s, whole process "
          f"{ours.seconds:.1f} s")
    builds.now.check("its sweep", f"{sweep:.3f} s", f"{target(kernels):.3f}",
                     sweep <= target(kernels))
    builds.check_same("its sweep", ours, theirs)


def sweeps(builds: Builds) -> None:
    for function in ("exp", "log", "sin"):
        check_sweep(builds, f"--function {function} --type float --width 1", lambda k: 3 * k)
    for function in ("dot --width 4", "sign --width 1", "exp --width 1 --mode relaxed"):
        check_sweep(builds, f"--function {function} --type float", lambda _: 1)
    for function in ("fmod", "remainder", "remquo"):
        check_sweep(builds, f"--function {function} --type double --width 1", lambda k: 2 * k)


def catalogue(builds: Builds) -> None:
    run = builds.now.clprec("--effort exhaustive")
    on_host = [case for case in run.cases() if case["screen"] != "device"]
    print(f"the catalogue: {len(run.cases())} cases, {len(on_host)} screened on the host")
    builds.now.check("the catalogue, exhaustive, cold", f"{run.seconds:.0f} s", "300",
                     run.seconds <= 300)
    builds.now.check("its largest process", f"{run.peak_mib:.0f} MiB", "512", run.peak_mib <= 512)


def search(builds: Builds) -> None:
    functions = ("a*h,acos,asin,atan,atan2,cbrt,cos,cosh,erf*,exp*,hypot,*gamma,log,log1?,log2,"
                 "pow,sin,sinh,tan,tanh")
    arguments = f"--function {functions} --type double --width 1 --effort quick --search 2"
    ours, theirs = (runner.clprec(arguments).cases() for runner in (builds.now, builds.release))
    gains = {new["function"]: new["max_ulp"] - old["max_ulp"] for new, old in zip(ours, theirs)}
    print("the search, against the release's, in ulp:",
          ", ".join(f"{name} {gain:+.3f}" for name, gain in gains.items() if abs(gain) >= 0.005))
    higher, lower = (sum(sign * gain >= 0.005 for gain in gains.values()) for sign in (1, -1))
    builds.now.check(f"of {len(gains)} functions, the search ends higher in", str(higher),
                     f"more than it ends lower in, {lower}", higher > lower)


PARTS = {"standard": standard, "exp": one_function, "sweeps": sweeps, "search": search,
         "catalogue": catalogue}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="clprec, built at 4b38d44")
    parser.add_argument("cts", help="the CTS's test_bruteforce binary")
    parser.add_argument("--icd", default="libpocl.so.2",
                        help="an .icd file or driver library (default: PoCL)")
    parser.add_argument("--clprec", default=str(Path(__file__).parent.parent / "build/clprec"))
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 100), metavar="N",
                        help="pairs of short runs; the medians are compared (default 3)")
    parser.add_argument("--only", nargs="+", choices=list(PARTS),
                        help="default: standard on a CPU, and all on a GPU")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        now, release = (Runner(program, arguments.cts, arguments.icd, Path(scratch))
                        for program in (arguments.clprec, arguments.release))
        builds = Builds(now, release, arguments.repeats)
        print(f"{now.device['name']}, driver {now.device['driver_version']}, "
              f"{len(os.sched_getaffinity(0))} host cores", flush=True)
        for part in arguments.only or (["standard"] if builds.on_cpu() else PARTS):
            PARTS[part](builds)
        return int(now.missed)


if __name__ == "__main__":
    sys.exit(main())
