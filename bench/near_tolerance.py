"""Computes outputs whose errors lie around 1e-5: near_tolerance.py FOLDER [TRUTHS.json].

FOLDER gets an archive for each kind and shape of output.
The second file gets each output's largest relative error against the same steps in double.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl  # type: ignore[import]
from pyopencl import array

OUTPUTS, TERMS = 100, 32
LENGTHS = {"number": 1, "array": 64}
EACH_TERM = f"for (int k = 0; k < {TERMS}; ++k)"
GAIN = 1 / 3

# For each kind of error: its rough relative size, a kernel's body that sets r from the terms x, and
# the same in NumPy.
KINDS: dict[str, tuple[float, str, Callable[[Any], Any]]] = {
    "one rounding": (3e-8, "r = x[0] * x[1];", lambda x: x[0] * x[1]),
    "sum": (1e-7, f"{EACH_TERM} r += x[k];", sum),
    "variance": (3e-6, f"float s = 0; {EACH_TERM} {{ s += x[k]; r += x[k] * x[k]; }}"
                 f"r = r / {TERMS} - s * s / {TERMS * TERMS};", lambda x: x.var(axis=0)),
    "built-ins": (5e-8, "r = exp(x[0]) * sin(x[1]) + log(x[2] + 2);",
                  lambda x: np.exp(x[0]) * np.sin(x[1]) + np.log(x[2] + 2)),
    "literal": (1e-6, f"r = x[0]; {EACH_TERM} r *= 0.9f;", lambda x: x[0] * 0.9**TERMS),
    "argument": (5e-8, "r = gain * x[0] + gain * x[1];", lambda x: GAIN * (x[0] + x[1])),
    "tiny loss": (5e-10, "r = 1.5f + x[0] * 0x1p-30f;", lambda x: 1.5 + x[0] * 2.0**-30),
}


def main() -> None:
    queue = cl.CommandQueue(cl.create_some_context(False))
    program = cl.Program(queue.context, "".join(f"""
kernel void kind{n}(global const float* terms, global float* results, float gain) {{
  global const float* x = terms + {TERMS} * get_global_id(0);
  float r = 0;
  {body}
  results[get_global_id(0)] = r;
}}""" for n, (_, body, _) in enumerate(KINDS.values()))).build()
    random = np.random.default_rng(1)
    truths = {}
    for n, (kind, (error, _, in_double)) in enumerate(KINDS.items()):
        for shape, length in LENGTHS.items():
            terms = random.uniform(0.5, 1, (OUTPUTS * length, TERMS)).astype(np.float32)
            results = array.empty(queue, len(terms), np.float32)
            getattr(program, f"kind{n}")(queue, results.shape, None,
                                         array.to_device(queue, terms).data, results.data,
                                         np.float32(GAIN))
            got = results.get().reshape(OUTPUTS, length)
            exact = in_double(terms.T.astype(float)).reshape(OUTPUTS, length)
            # The host subtracts a number near each result, which magnifies its error.
            near = exact * (1 - error / 10**random.uniform(-6.5, -2, (OUTPUTS, 1)))
            archive = f"{sys.argv[1]}/{shape}, {kind}.npz"
            np.savez(archive, *(got - near))
            errors = abs((got - exact) / (exact - near)).max(axis=1)
            truths.update({f"{archive}:arr_{o}": error for o, error in enumerate(errors)})
    if len(sys.argv) > 2:
        Path(sys.argv[2]).write_text(json.dumps(truths), encoding="utf-8")


if __name__ == "__main__":
    main()
