"""Runs clprec and the CTS as whole processes on one driver, and checks figures against targets."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Timed:
    seconds: float
    peak_mib: float
    output: str

    def cases(self) -> list[Json]:
        results: list[Json] = json.loads(self.output)["devices"][0]["results"]
        return [case for case in results if case["status"] != "skip"]

    def kernel_seconds(self) -> float:
        """The time of the kernels under test by the driver's clock, which no harness can beat."""
        return float(sum(case["cost"]["kernel_seconds"] or 0 for case in self.cases()))


def timed(command: list[str], environment: dict[str, str], allowed: set[int]) -> Timed:
    """Runs and times a command. The peak memory is that of its largest process or child."""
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


class Runner:
    def __init__(self, clprec: str, cts: str, icd: str, scratch: Path) -> None:
        self.programs = {"clprec": clprec, "cts": cts}
        self.scratch = scratch
        self.missed = False
        # Both programs see this driver alone.
        vendors = scratch / "vendors"
        vendors.mkdir(exist_ok=True)
        self.library = Path(icd).read_text().strip() if icd.endswith(".icd") else icd
        (vendors / "only.icd").write_text(self.library + "\n")
        self.environment = {**os.environ, "OCL_ICD_VENDORS": f"{vendors}/"}
        self.environment.pop("OCL_ICD_FILENAMES", None)
        self.device: Json = json.loads(self.clprec("list").output)["devices"][0]

    def empty_caches(self) -> dict[str, str]:
        cache = tempfile.mkdtemp(dir=self.scratch)
        names = ("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "MESA_SHADER_CACHE_DIR", "CLPREC_CACHE")
        return {**self.environment, **dict.fromkeys(names, cache)}

    def clprec(self, arguments: str, environment: dict[str, str] | None = None) -> Timed:
        """Runs clprec with empty kernel caches, unless `environment` names other caches."""
        command = [self.programs["clprec"], *arguments.split(), "--device", "0", "--json", "-"]
        return timed(command, environment or self.empty_caches(), {0, 1})

    def kernel_alone(self, function: str) -> float:
        """The seconds that the function's kernel takes on all floats, with nothing else running.

        A sweep on a CPU overstates this time, since judging the results uses the same cores.
        """
        program = Path(self.programs["clprec"]).parent / "bench/kernel_alone"
        return float(timed([str(program), function], self.environment, {0}).output)

    def cts(self, functions: list[str], type_name: str, *more: str) -> Timed:
        """Runs the CTS at the scalar width, in one type, without relaxed math."""
        flags = ["-d" if type_name == "float" else "-f", "-r", "-1", *more]
        flags += ["-g"] if self.device["half"]["supported"] else []
        run = timed([self.programs["cts"], *flags, *functions], self.empty_caches(), {0})
        if len(worst_inputs(run)) != len(functions):
            sys.exit(f"The CTS did not report on {functions}:\n{run.output[-2000:]}")
        return run

    def check(self, what: str, figure: str, target: str, met: bool) -> None:
        print(f"{what:<52}{figure:>10}   target {target}: {'met' if met else 'MISSED'}", flush=True)
        self.missed = self.missed or not met


def worst_inputs(run: Timed) -> dict[str, str]:
    """Where the CTS found each function's largest error."""
    return dict(re.findall(r"\d+: +(\w+) fp\d\d.*? @ (\S.*)", run.output, re.MULTILINE))


def check_growth(runner: Runner, what: str, small: Timed, large: Timed) -> None:
    print(f"{what}: {small.seconds:.1f} s and {small.peak_mib:.0f} MiB, then {large.seconds:.1f} s "
          f"and {large.peak_mib:.0f} MiB")
    for name, ratio in (("time", large.seconds / small.seconds),
                        ("memory", large.peak_mib / small.peak_mib)):
        runner.check(f"ten times the data, {name}", f"{ratio:.1f} x", "11 at most", ratio <= 11)


def run_parts(description: str, benchmarks: list[Callable[[Runner], None]]) -> int:
    """Runs those that the command line chooses. Returns 1 if a target is missed."""
    parts = {benchmark.__name__: benchmark for benchmark in benchmarks}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--icd", default="libpocl.so.2")
    parser.add_argument("--clprec", default=str(Path(__file__).parent.parent / "build/clprec"))
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(arguments.clprec, "", arguments.icd, Path(scratch))
        print(f"{runner.device['name']}, driver {runner.device['driver_version']}", flush=True)
        for part in arguments.only:
            parts[part](runner)
        return int(runner.missed)
