#!/usr/bin/env python3
"""Times clprec beside the Khronos CTS's test_bruteforce, on one driver, and checks the targets.

Build the CTS outside this repository and give its path. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SPEED_UP_TARGET = {"cpu": 3.0, "gpu": 10.0}
STANDARD_RUN_SECONDS = 120.0
WORKER_MIB = 1024.0


@dataclass
class Timed:
    seconds: float
    peak_mib: float
    output: str


def timed(command: list[str], environment: dict[str, str], allowed: set[int]) -> Timed:
    """Runs a whole process. The peak memory is that of its largest process, workers included."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in allowed:
            sys.exit(f"{' '.join(command)} exited with {process.returncode}:\n"
                     f"{output.read()[-2000:]}{errors.read()[-2000:]}")
        return Timed(seconds, usage.ru_maxrss / 1024, output.read())


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.clprec: str = arguments.clprec
        self.cts: str = arguments.cts
        self.scratch = scratch
        self.missed = False
        # Both programs see this driver alone.
        driver = Path(arguments.icd)
        vendors = scratch / "vendors"
        vendors.mkdir()
        library = driver.read_text().strip() if driver.suffix == ".icd" else arguments.icd
        (vendors / "only.icd").write_text(library + "\n")
        self.environment = {**os.environ, "OCL_ICD_VENDORS": f"{vendors}/"}
        self.environment.pop("OCL_ICD_FILENAMES", None)
        self.device: dict[str, Any] = json.loads(self.run_clprec("list").output)["devices"][0]

    def cold(self) -> dict[str, str]:
        """An environment whose kernel caches are empty."""
        cache = tempfile.mkdtemp(dir=self.scratch)
        names = ("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "MESA_SHADER_CACHE_DIR")
        return {**self.environment, **dict.fromkeys(names, cache)}

    def run_clprec(self, *arguments: str) -> Timed:
        command = [self.clprec, *arguments, "--device", "0", "--json", "-"]
        return timed(command, self.cold(), {0, 1})

    def check(self, what: str, figure: str, target: str, met: bool) -> None:
        print(f"{what:<44}{figure:>10}   target {target}: {'met' if met else 'MISSED'}")
        self.missed = self.missed or not met

    def check_memory(self, what: str, run: Timed) -> None:
        if self.device["kind"] == "cpu":
            self.check(f"{what}, peak memory", f"{run.peak_mib:.0f} MiB",
                       f"under {WORKER_MIB:.0f}", run.peak_mib < WORKER_MIB)

    def exhaustive_exp(self, repeats: int) -> None:
        # -d drops double, -g half and -r relaxed math; -1 is the scalar width.
        flags = ["-d", "-r", "-1"] + (["-g"] if self.device["half"]["supported"] else [])
        ours: list[Timed] = []
        theirs: list[Timed] = []
        for _ in range(repeats):
            ours.append(self.run_clprec("--function", "exp", "--type", "float", "--width", "1",
                                        "--effort", "exhaustive"))
            theirs.append(timed([self.cts, *flags, "exp"], self.cold(), {0}))
        result = json.loads(ours[0].output)["devices"][0]["results"][0]
        peer = re.search(r"passed\s+([\d.]+ @ \S+)", theirs[0].output)
        if peer is None:
            sys.exit(f"The CTS reported no result for exp:\n{theirs[0].output[-2000:]}")
        maxima = (f"{result['max_ulp']:.4f} @ {result['worst']['args'][0]}", peer.group(1))
        medians = []
        for name, runs, maximum in zip(("clprec", "CTS"), (ours, theirs), maxima):
            times = sorted(run.seconds for run in runs)
            medians.append(times[len(times) // 2])
            print(f"{'exhaustive exp, ' + name:<44}{medians[-1]:>8.2f} s   "
                  f"({times[0]:.2f} to {times[-1]:.2f}), largest error {maximum}")
        ratio = medians[1] / medians[0]
        target = SPEED_UP_TARGET.get(self.device["kind"], SPEED_UP_TARGET["cpu"])
        self.check("exhaustive exp, speed-up", f"{ratio:.1f} x", f"{target:.0f}", ratio >= target)
        self.check_memory("exhaustive exp", max(ours, key=lambda run: run.peak_mib))

    def standard_run(self) -> None:
        run = self.run_clprec()
        if self.device["platform"] == "Portable Computing Language":
            self.check("standard run", f"{run.seconds:.1f} s", f"{STANDARD_RUN_SECONDS:.0f}",
                       run.seconds <= STANDARD_RUN_SECONDS)
        else:
            print(f"{'standard run':<44}{run.seconds:>8.1f} s")
        self.check_memory("standard run", run)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cts", help="the CTS's test_bruteforce binary")
    parser.add_argument("--icd", default="libpocl.so.2",
                        help="an .icd file or driver library (default: PoCL)")
    parser.add_argument("--clprec", default=str(Path(__file__).parent.parent / "build/clprec"))
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 100), metavar="N",
                        help="pairs of exhaustive runs; the medians are compared (default 3)")
    arguments = parser.parse_args()
    for program in (arguments.clprec, arguments.cts):
        if not (os.path.isfile(program) and os.access(program, os.X_OK)):
            parser.error(f"{program} is not a program")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments, Path(scratch))
        print(f"{bench.device['name']}, driver {bench.device['driver_version']}, "
              f"{len(os.sched_getaffinity(0))} host cores; whole processes, cold kernel caches")
        bench.exhaustive_exp(arguments.repeats)
        bench.standard_run()
        return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
