#!/usr/bin/env python3
"""Times `advise`, `compare` and `fuzz`. Needs NumPy. Exits with 1 if a target is missed."""

import json
import sys
from pathlib import Path

from runner import Runner, Timed, check_growth, run_parts, timed

FORMULA = "t=x*x+y*y;sqrt(t)*exp(-t/2)+sin(x*y)"
MAKE = ("import numpy as np, sys; x = np.random.default_rng(1).random(int(sys.argv[2]), 'f4'); "
        "x[::int(sys.argv[3])] *= np.float32(1 + 2**-23); np.save(sys.argv[1], x)")
NUMPY = ("import numpy as np, sys; "
         "np.testing.assert_array_max_ulp(np.load(sys.argv[1]), np.load(sys.argv[2]), 4)")


def python(runner: Runner, script: str, *arguments: object) -> Timed:
    return timed([sys.executable, "-c", script, *map(str, arguments)], runner.environment, {0})


def floats(runner: Runner, count: int, every: int = 1) -> Path:
    """A .npy file of `count` fixed random floats, each `every`-th raised by an ulp or two.

    So the files for `every` 1 and 2 differ in half of their elements.
    """
    path = runner.scratch / f"{count}-{every}.npy"
    if not path.exists():
        python(runner, MAKE, path, count, every)
    return path


def advise(runner: Runner) -> None:
    run = runner.clprec(f"advise {FORMULA} --range x=0.1:3 --range y=0.1:1 --tolerance 1e-6")
    runner.check("a formula of ten operations, cold", f"{run.seconds:.1f} s", "5", run.seconds < 5)
    sums = [runner.clprec(f"advise --sum {floats(runner, 10**power)} --tolerance 1e-6")
            for power in (7, 8)]
    runner.check("a sum of 10^7 values, cold", f"{sums[0].seconds:.1f} s", "10",
                 sums[0].seconds < 10)
    check_growth(runner, "sums of 10^7 and 10^8 values", *sums)
    rows = [runner.clprec(f"advise sqrt(x+1)-sqrt(x) --data {floats(runner, 10**power)} "
                          "--tolerance 1e-6") for power in (5, 6)]
    check_growth(runner, "a formula on 10^5 and 10^6 rows", *rows)


def compare(runner: Runner) -> None:
    runs = [timed([runner.programs["clprec"], "compare", str(floats(runner, count)),
                   str(floats(runner, count, 2)), "--ulp", "4"], runner.environment, {0})
            for count in (10**7, 10**8)]
    peer = python(runner, NUMPY, floats(runner, 10**8), floats(runner, 10**8, 2))
    runner.check("compare 10^8 floats, half of which differ", f"{runs[1].seconds:.2f} s",
                 f"a third of {peer.seconds:.2f} s (NumPy, {peer.peak_mib:.0f} MiB)",
                 3 * runs[1].seconds <= peer.seconds)
    runner.check("its memory", f"{runs[1].peak_mib:.0f} MiB",
                 f"{runs[0].peak_mib:.0f} MiB, as for 10^7",
                 runs[1].peak_mib < runs[0].peak_mib + 2)
    line = runner.scratch / "line.csv"
    python(runner, "import sys; open(sys.argv[1], 'w').write('1.5,' * 15_000_000)", line)
    run = timed([runner.programs["clprec"], "compare", str(line), str(line)], runner.environment,
                {0})
    runner.check("compare two lines of 60 MB", f"{run.seconds:.1f} s, {run.peak_mib:.0f} MiB",
                 "five times a line", run.peak_mib * 2**20 <= 5 * 60e6)


def fuzz(runner: Runner) -> None:
    run = runner.clprec("fuzz --programs 2000")
    device = json.loads(run.output)["devices"][0]
    rate = (device["programs"] - device["fuzz"]["skipped"]) / run.seconds
    runner.check("random programs that ran, cold", f"{rate:.0f} a second", "50", rate >= 50)


if __name__ == "__main__":
    sys.exit(run_parts(__doc__, [advise, compare, fuzz]))
