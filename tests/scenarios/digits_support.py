"""What the tests of clprec digits share."""

import re

import numpy as np
from support import ROOT

PRELUDE = f"""import sys
sys.dont_write_bytecode = True
sys.path.insert(0, {str(ROOT / "tests/scenarios/programs")!r})
from host import *
def apply(expression, x=START, kind="float"):
    y = buffer(x)
    launch(f"global {{kind}}* x", f"{{kind}} v = x[i]; x[i] = {{expression}};", len(x), y)
    return read(y, x)
"""
START = np.random.default_rng(1).uniform(0.2, 0.8, 256).astype(np.float32).astype(float)
CANCELS = "apply('(v + 1e3f) - 1e3f')"
BENIGN = "apply('v * 0.7f + 0.1f')"


def counting_runs(text):
    """Code that prints a format string, in which `run` counts the program's runs from 0."""
    return f"""
with open("runs", "a") as runs:
    run = runs.tell()
    runs.write("x")
print(f"{text}")
"""


def own_error(found):
    """The number that the program printed on standard error, amid any lines of progress."""
    return float(re.search(r"^[\d.e-]+$", found["stderr"], re.MULTILINE)[0])


def is_near(output, truth):
    return truth / 3 <= output["error"] <= 30 * truth and output["largest_move"] >= truth / 2


def verdicts_in(found):
    return [output["as_written"] for output in found["outputs"]]


def doubts_of(output):
    return "; ".join(output["doubts"])
