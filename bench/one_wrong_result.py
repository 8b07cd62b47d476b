#!/usr/bin/env python3
"""Plants one wrong result among all 2^32 floats, for each kind of screen on the device.

Exits with 1 unless clprec finds each, and nothing else. On a CPU this takes many minutes.
"""

import argparse
import struct
import sys
import tempfile
from pathlib import Path

from runner import Runner

MIDDLE = 0x4091a2b3
# A device takes the floats in blocks of 1,536, counted by their bits.
BLOCK = 1536
# The function, the mode, the type of the result, the right result, and the wrong one at MIDDLE.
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
# The function, its right result, and the bits of a float in a block whose first and last results
# are each made wrong in turn. The device judges those blocks by the curve that the comment names.
EDGES = [
    ("exp", "exp(x)", MIDDLE),  # A cubic.
    ("exp", "exp(x)", 0x21234567),  # The constant 1.
    ("exp", "exp(x)", 0x51234567),  # The constant infinity.
    ("sin", "sin(x)", 0xa1234567),  # The argument itself.
    ("sin", "sin(x)", 0xe1234567),  # Sums of angles.
    ("cos", "cos(x)", 0x4b234567),  # Sums of angles.
]


def check(runner: Runner, fault: tuple[str, str, str, str, str], bits: int) -> None:
    function, mode, result, right, wrong = fault
    source = runner.scratch / "planted.cl"
    body = f"return as_uint(x) == {bits}u ? {wrong} : {right};"
    source.write_text(f"{result} f(float x) {{ {body} }}")
    case, = runner.clprec(f"--function {function} --mode {mode} --type float --search 0 "
                          f"--effort exhaustive --screen device --impl {source}:f").cases()
    place = struct.unpack("f", struct.pack("I", bits))[0]
    found = [float.fromhex(witness["args"][0]) for witness in case["witnesses"]]
    runner.check(f"{function}, {case['inputs']} inputs, {case['screen']} screen",
                 f"{case['violations']} wrong", f"1, at {bits:#x}",
                 (case["screen"], case["violations"], found) == ("device", 1, [place]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--icd", default="libpocl.so.2")
    parser.add_argument("--clprec", default=str(Path(__file__).parent.parent / "build/clprec"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(arguments.clprec, "", arguments.icd, Path(scratch))
        for fault in FAULTS:
            check(runner, fault, MIDDLE)
        for function, right, bits in EDGES:
            wrong = f"as_float(as_uint({right}) - 8)"
            for edge in (0, BLOCK - 1):
                check(runner, (function, "default", "float", right, wrong),
                      bits - bits % BLOCK + edge)
        return int(runner.missed)


if __name__ == "__main__":
    sys.exit(main())
