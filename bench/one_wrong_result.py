#!/usr/bin/env python3
"""Plants one wrong result among all 2^32 floats, for each kind of screen on the device.

Exits with 1 unless clprec finds each, and nothing else. On a CPU this takes many minutes.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from runner import Runner

PLACE = "0x1.234566p+2"
# The function, the mode, the type of the result, the right result, and the wrong one at PLACE.
FAULTS = [
    ("sign", "default", "float", "isnan(x) ? 0 : x == 0 ? x : copysign(1.0f, x)", "1.0000001f"),
    ("degrees", "default", "float", "degrees(x)", "as_float(as_uint(degrees(x)) + 5)"),
    ("isnormal", "default", "int", "isnormal(x)", "0"),
    ("convert_int_sat_rtp", "default", "int", "convert_int_sat_rtp(x)", "4"),
    ("convert_double", "default", "double", "(double)x", "x + 0x1p-50"),
    ("length", "default", "float", "fabs(x)", "as_float(as_uint(x) + 4)"),
    ("normalize", "default", "float", "isnan(x) || x == 0 ? x : copysign(1.0f, x)", "1.000001f"),
    ("half_exp2", "default", "float", "exp2(x)", "exp2(x) * 1.002f"),
    ("exp", "relaxed", "float", "exp(x)", "as_float(as_uint(exp(x)) + 30)"),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--icd", default="libpocl.so.2")
    parser.add_argument("--clprec", default=str(Path(__file__).parent.parent / "build/clprec"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(arguments.clprec, "", arguments.icd, Path(scratch))
        source = Path(scratch) / "planted.cl"
        for function, mode, result, right, wrong in FAULTS:
            body = f"return x == {PLACE}f ? {wrong} : {right};"
            source.write_text(f"{result} f(float x) {{ {body} }}")
            case, = runner.clprec(f"--function {function} --mode {mode} --type float --search 0 "
                                  f"--effort exhaustive --screen device --impl {source}:f").cases()
            found = [witness["args"] for witness in case["witnesses"]]
            runner.check(f"{function}, {case['inputs']} inputs, {case['screen']} screen",
                         f"{case['violations']} wrong", f"1, at {PLACE}",
                         (case["screen"], case["violations"], found) == ("device", 1, [[PLACE]]))
        return int(runner.missed)


if __name__ == "__main__":
    sys.exit(main())
