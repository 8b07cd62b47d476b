"""clprec kernel. The examples are those of examples/run."""

import os
import platform
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import (CLPREC, FAULTY, POCL, ROOT, X_TO_Y, clprec, kinds, macro, needs_oclgrind,
                     valid)

OCLGRIND = ["--icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"]
# On an x86 processor without fused multiply-add, PoCL has nothing to contract to.
needs_fma = pytest.mark.skipif(
    platform.machine() == "x86_64" and "fma" not in Path("/proc/cpuinfo").read_text().split(),
    reason="the processor has no fma")


def example(name, *more, status=0, faults=None):
    done = subprocess.run([ROOT / "examples/run", name, *POCL, *more, "--json", "-"], text=True,
                          env={**os.environ, "CLPREC": CLPREC, **(faults or {})},
                          capture_output=True)
    assert done.returncode == status, done.stderr
    return valid(done, "kernel")


@needs_fma
def test_two_matrix_products_print_alike_and_differ_in_bits(tmp_path):
    assert "contraction" in kinds(example("multiply", "--save", tmp_path), "sensitivities")
    paths = [tmp_path / "c-A.npy", tmp_path / "c-A-contraction.npy"]
    assert len({" ".join(f"{x:.6f}" for x in np.load(path)) for path in paths}) == 1
    found = valid(clprec("compare", paths, "--json -", status=1), "compare")
    assert (found["elements"], found["pattern"]) == (16, "noise")
    clprec("compare", paths, "--ulp 2")


@needs_oclgrind
def test_a_race_is_found_and_no_tolerance_is_offered():
    found = example("race", status=1)
    assert "nondeterminism" in kinds(found) and found["tolerance"] is None
    assert "data race" in found["causes"][0]["evidence"]
    assert "line 4" in found["causes"][0]["evidence"]


def test_a_reduction_depends_on_its_work_group_size():
    found = example("reduce", status=1)
    assert kinds(found) == {"work-group-size"} and not found["causes"][0]["gross"]
    example("reduce", "--ulp", str(found["tolerance"]["ulp"]))
    assert not example("reduce", "--local", "64")["causes"]


@needs_fma
def test_a_stencil_changes_with_contraction():
    found = example("stencil")
    assert not found["causes"] and kinds(found, "sensitivities") - {"fast-math"} == {"contraction"}
    off = {"FAULT_PRELUDE": "#pragma OPENCL FP_CONTRACT OFF"}
    assert kinds(example("stencil", *FAULTY, faults=off, status=1)) == {"contraction"}


def test_an_unsuffixed_constant_is_a_sensitivity():
    assert kinds(example("scale"), "sensitivities") - {"fast-math"} == {"double-constants"}


def replaced_in_float(name, value):
    """Replaces a built-in in float alone."""
    return {"FAULT_PRELUDE": f"""
        __attribute__((overloadable)) float other(float x) {{ return {value}; }}
        __attribute__((overloadable)) double other(double x) {{ return {name}(x); }}
        #undef {name}
        #define {name} other"""}


def test_two_drivers_differ_in_sin_within_its_bound():
    # One step above the correctly rounded value errs by 0.5 to 1.5 ulp, and differs from any sin
    # that is not biased in the same way.
    biased = replaced_in_float(
        "sin", "as_float(as_int((float)sin((double)x)) + (x > 0.25f && x < 1))")
    [cause] = example("wave", *FAULTY, faults=biased, status=1)["causes"]
    assert cause["kind"] == "built-in"
    assert re.search(r" and 1\.[45]\d ulp \(pass\); the bound is 4", cause["evidence"])
    example("wave", *FAULTY, "--ulp", "5", faults=biased)  # The bound of 4, and that step.


def test_a_built_in_behind_a_macro_is_named(kernel):
    found = kernel("y[i] = EXP(x[i]);", X_TO_Y + " --local 64", 1, before="#define EXP exp",
                   driver=POCL + FAULTY,
                   faults=replaced_in_float("exp", "(float)(exp((double)x) * (1 + 0x1p-22))"))
    [cause] = found["causes"]
    assert cause["kind"] == "built-in" and "when exp is replaced" in cause["evidence"]


@pytest.mark.parametrize("body", [
    "y[i] = exp(log(x[i] + 2));",
    "y[i] = mix(0.0, 1.0, log(x[i] + 2));",
    "double c; if (sincos(x[i] + 2, &c) < 1 && c < 0 && tanh(x[i] + 2) < 1) y[i] = log(x[i] + 2);",
    "int k = 0; while (k < 3) y[i] += hypot(log(x[i] + 2), (double)k++);"])
@pytest.mark.slow_cases
def test_a_built_in_is_named_inside_any_argument_of_another(kernel, body):
    other = macro("log", "(x) (real_log(x) * (1 + 0x1p-50))", "double real_log(double x)")
    [cause] = kernel(body, X_TO_Y.replace("float", "double") + " --local 64", 1,
                     "global const double* x, global double* y", driver=POCL + FAULTY,
                     faults=other)["causes"]
    assert cause["kind"] == "built-in" and "when log is replaced" in cause["evidence"]


def test_double_fixes_an_ill_conditioned_solve(tmp_path):
    found = example("solve", "--save", tmp_path)
    assert "precision" in kinds(found, "sensitivities")
    error = abs(np.load(tmp_path / "x-A.npy") - 1).max()
    assert found["devices"][0]["precision"]["least_digits"] == pytest.approx(-np.log10(error), 0.01)
    assert error > 1e-3 and abs(np.load(tmp_path / "x-A-double.npy") - 1).max() < 1e-8


@needs_oclgrind
def test_a_clean_kernel_has_no_cause():
    found = example("clean", *OCLGRIND)
    assert found["causes"] == found["sensitivities"] == []
    assert found["tolerance"] == {"ulp": 0, "atol": 0}


@needs_oclgrind
def test_the_same_bits_example_gives_equal_results_on_the_host_and_two_drivers(tmp_path):
    assert not example("same_bits", *OCLGRIND, "--local", "64", "--save", tmp_path)["causes"]
    subprocess.run([*"cc -x c -std=c99 -O2 -ffp-contract=off".split(),
                    ROOT / "examples/same_bits.cl", "-lm", "-o", tmp_path / "host"], check=True)
    (tmp_path / "host.txt").write_bytes(subprocess.check_output(tmp_path / "host"))
    for device in "AB":
        clprec("compare", tmp_path / f"out-{device}.npy", tmp_path / "host.txt")
    k = np.arange(1, 17)
    wanted = (np.sin(0.01 * np.outer(np.arange(4096), k)) / np.sqrt(k)).sum(1)
    assert abs(np.load(tmp_path / "out-A.npy") - wanted).max() < 1e-3


@pytest.mark.parametrize("name", ["log", "LOG", "OPTION"])
@pytest.mark.slow_cases
def test_only_the_built_in_at_fault_is_named_even_through_a_macro(kernel, name):
    other = replaced_in_float("log", "log2(x) * 0.693f")
    [cause] = kernel(f"y[i] = exp(x[i]) + {name}(x[i] + 2);", X_TO_Y + " --local 64 -DOPTION=log",
                     1, before="#define LOG log", driver=POCL + FAULTY, faults=other)["causes"]
    assert cause["kind"] == "built-in" and "when log is" in cause["evidence"]


def test_a_device_that_flushes_is_explained_by_subnormals(kernel):
    found = kernel("y[i] = x[i] * 1e-20f * x[i] * 1e-20f;", X_TO_Y + " --local 64", 1,
                   driver=POCL + FAULTY, faults={"FAULT_OPTIONS": "-cl-denorms-are-zero"})
    assert kinds(found) == {"subnormals"}


def test_one_run_that_differs_is_nondeterminism(kernel, tmp_path):
    once = {"FAULT_STAGE": "launch", "FAULT_MATCH": "k", "FAULT_BYTE": "3", "FAULT_FLIP": "6",
            "FAULT_ONCE": str(tmp_path / "once")}
    found = kernel("y[i] += 1;", "--arg out:float:256", 1, "global float* y", "", FAULTY, once)
    assert kinds(found) == {"nondeterminism"}


def test_a_gross_change_with_the_work_group_size_is_no_evidence_of_a_race(kernel):
    found = kernel("y[i] = x[i] + get_local_id(0);", status=1)
    [cause] = found["causes"]
    assert cause["kind"] == "work-group-size" and "race" not in cause["change"]
    assert cause["gross"] and found["tolerance"] is None


@needs_oclgrind
def test_a_read_before_a_buffer_fails(kernel):
    found = kernel("y[i] = ((volatile global const float*)x)[(int)i - 1] > 0 && i > 0;",
                   X_TO_Y + " --local 64", 1)
    assert "Invalid read" in found["causes"][0]["evidence"]


def test_a_float_atomic_is_no_race(kernel):
    found = kernel("""volatile global uint* p = (volatile global uint*)y; uint seen;
        do seen = *p;
        while (atomic_cmpxchg(p, seen, as_uint(as_float(seen) + x[i])) != seen);""",
                   "--arg random:float:256:-1:1 --arg out:float:1 --atol 1e-4")
    assert found["tolerance"] and not any(cause["gross"] for cause in found["causes"])


@pytest.mark.parametrize("step, causes", [
    ("r += x[k] - x[255 - k] * 1.0000001f", {"work-group-size"}), ("r = fmax(r, x[k])", set())])
def test_a_sound_reduction_is_no_race_though_it_cancels_or_is_no_sum(kernel, step, causes):
    found = kernel(f"""if (get_local_id(0) != 0) return; float r = 0;
        for (size_t k = i; k < i + get_local_size(0); ++k) {step};
        y[get_group_id(0)] = r;""", "--arg random:float:256:0:1 --arg out:float:1/group",
                   status=1 if causes else 0)
    assert kinds(found) == causes
    assert not any(cause["gross"] for cause in found["causes"])


def test_outputs_that_are_not_finite_are_noted(kernel):
    assert "256 of the 256" in kernel("y[i] = sqrt(x[i] - 2);", X_TO_Y + " --local 64")["notes"][0]


def test_every_kind_of_argument_arrives(kernel, tmp_path):
    np.save(tmp_path / "n.npy", np.arange(256, dtype="i2"))
    (tmp_path / "y.csv").write_text("y\n" + "0,5\n1\n" * 128)
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/h.h").write_text("#define THREE 3\n")
    found = kernel("y[i] += n[i] * s.y + c + TWO * THREE + (big == 9007199254740993L);",
                   f"--arg in:{tmp_path}/n.npy --arg inout:{tmp_path}/y.csv --arg float2:1,-2 "
                   f"--arg uint:7 --arg long:9007199254740993 -DTWO=2 -I {tmp_path}/inc "
                   f"--local 8 --save {tmp_path}",
                   parameters="constant short* n, global real* y, float2 s, unsigned c, long big",
                   before='#include "h.h"\ntypedef float real;')
    assert (np.load(tmp_path / "y-A.npy") == np.tile([0.5, 1], 128) - 2 * np.arange(256) + 14).all()
    assert found["outputs"][0]["digits"] > 7


def test_a_folder_may_have_a_blank_in_its_name(tmp_path):
    for name in ("my code", "my headers"):
        (tmp_path / name).mkdir()
    (tmp_path / "my code/two.h").write_text("#define TWO 2\n")
    (tmp_path / "my headers/three.h").write_text("#define THREE 3.0f\n")
    (tmp_path / "my code/k.cl").write_text('#include "two.h"\n#include "three.h"\n'
                                           "kernel void k(global float* y) { *y = TWO * THREE; }")
    found = valid(clprec("kernel", ["my code/k.cl", "-I", "my headers"], POCL, "--global 1",
                         "--arg out:float:1 --save . --json -", cwd=tmp_path), "kernel")
    assert np.load(tmp_path / "y-A.npy") == [6]
    assert found["outputs"][0]["digits"] > 7
    (tmp_path / "my code/f.cl").write_text('#include "two.h"\nfloat f(float x) { return x; }')
    clprec(["--impl", "my code/f.cl:f"], POCL, "--function fabs --type float --range 1:2",
           "--effort quick --search 0", cwd=tmp_path)


def test_a_name_is_needed_only_among_several_kernels():
    done = clprec("kernel", ROOT / "examples/kernels.cl", POCL, "--global 1", status=2)
    assert "choose one with --name: race, reduce" in done.stderr


def test_each_output_has_its_own_digits(kernel):
    found = kernel("sum[i] = a[i] + b[i]; lost[i] = b[i] - (sum[i] - a[i]); "
                   "pixel[i] = (int)((int)i * (500.0f / 480.0f));",
                   "--arg random:float:256:1:2 --arg random:float:256:0:1 --arg out:float:256 "
                   "--arg out:float:256 --arg out:int:256 --local 64",
                   parameters="global float* a, global float* b, global float* sum, "
                              "global float* lost, global int* pixel")
    total, lost, pixel = found["outputs"]
    assert total["digits"] > 7 and lost["vanishes_in_double"] and pixel["changed_in_double"] == 3
    [change] = [s["change"] for s in found["sensitivities"] if s["kind"] == "precision"]
    assert "in pixel," in change


@needs_fma
def test_a_gross_difference_is_part_of_no_tolerance(kernel):
    found = kernel("const float p = x[i] * x[i]; y[i] = x[i] * x[i] - p; z[i] = x[i] * x[i] + 1;",
                   X_TO_Y + " --arg out:float:256 --local 64",
                   parameters="global const float* x, global float* y, global float* z")
    assert [output["tolerance"] for output in found["outputs"]] == [None, {"ulp": 2, "atol": 0}]
    assert found["tolerance"] is None and not found["causes"]


@needs_fma
def test_no_absolute_tolerance_leaves_the_small_elements_unchecked(kernel):
    found = kernel("y[i] = ldexp(x[i] * x[i] - 0.999f * x[i], (int)i / 3);",
                   "--arg random:float:256:1:1.01 --arg out:float:256 --local 64")
    assert found["tolerance"]["atol"] == 0 and found["tolerance"]["ulp"] > 64


def test_the_padding_of_a_vector_of_three_is_no_result(kernel):
    found = kernel("((global float4*)y)[i] = (float4)(1, 2, 3, get_local_size(0));",
                   "--arg out:float:4/item", parameters="global float3* y")
    assert not found["causes"]


def test_a_ulong_is_one_element(kernel):
    found = kernel("n[i] = (1UL << 63) + (i == 5 ? get_local_size(0) * 0x100000001 : 1);",
                   "--arg out:ulong:256", 1, "global ulong* n")
    [cause] = found["causes"]
    element = cause["element"]
    assert (element["index"], element["changed"], cause["max_ulp"]) == (5, 1, None)
    assert element["values"][1] == str(2**63 + 64 * 0x100000001)
    assert "1 of 256 integers change" in cause["evidence"]


@pytest.mark.parametrize("arguments, cause", [
    ("--arg out:float:4", "k(global float* x, global float* y) needs 2 --arg, not 1"),
    ("--arg random:double:256:0:1 --arg out:float:256", "it holds double, not float"),
    ("--arg float:1 --arg out:float:256", "that takes a buffer"),
    ("--arg in:/no/such --arg out:float:256", "cannot read it"),
    ("--arg random:float:256:0:1 --arg out:float:0", "not a count"),
    ("--arg random:float:256:0:1 --arg out:float:255", "past the end of 'y'"),
    ("--arg random:float:255:0:1 --arg out:float:256", "reads past the end"),
    (X_TO_Y + " --local 7", "must divide"),
    (X_TO_Y + " -D i=+", "k.cl:3")])
def test_a_mistake_is_named(kernel, arguments, cause):
    assert cause in kernel("y[i] = x[i];", arguments, 2)


@pytest.mark.parametrize("body, message", [
    ("y[i + (1UL << 44)] = 1;", "crashed"),
    ("while (((volatile global float*)y)[i] == 0) {}", "hangs")])
def test_a_crash_or_a_hang_gets_a_message(kernel, body, message):
    timeout = 3 if message == "hangs" else 120
    assert message in kernel(body, f"{X_TO_Y} --timeout {timeout}", 3)["devices"][0]["problem"]
