"""kernel and analyze pass only what they checked, and say why the rest is unknown."""
from pathlib import Path

import numpy as np
import pytest
from support import FAULTY, POCL, X_TO_Y, analysis_of, needs_oclgrind, record

READ_BACK = "only for the values that the program reads back, with the host's decisions"
ONE_SIZE = X_TO_Y + " --local 64"
# The faulty driver under another name is another device than the one that recorded the trace.
ELSEWHERE = {"FAULT_NAME": "another device"}
OCLGRIND_DRIVER = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")


def reason_for_no_type(found):
    assert found["recommendation"] is None
    return found["problem"] or found["precision"]["conclusion"]


@pytest.mark.parametrize("gap", [2 ** -10, 2 ** -20])
def test_a_short_or_zero_number_from_the_host_cuts_the_chain(analyze, gap):
    found, _ = analyze("host_difference", gap, options="--tolerance 1e-6", status=3)
    assert "the argument rise of k" in reason_for_no_type(found)


def test_new_zeros_cut_the_chain_only_if_results_depend_on_them(analyze):
    assert analyze("second_stage", "=", options="--tolerance 1e-6")[0]["recommendation"] == "float"
    found, _ = analyze("second_stage", "+=", options="--tolerance 1e-6", status=3)
    assert "a write to the buffer of y" in reason_for_no_type(found)


@pytest.mark.parametrize("expression, default, status",
                         [("1 - cos(v)", 1, 1), ("sin(v) / v", 0, 0)])
def test_host_memory_is_judged_as_the_kernel_found_it(analyze, expression, default, status):
    found, _ = analyze("host_memory", expression, default, "in-place", options="--tolerance 1e-6",
                       status=status)
    assert found["confirmed"] == "bits" and not found["first_nonfinite"]


def test_a_replay_on_another_device_counts_only_if_rounding_explains_its_difference(trace):
    wrong = {"FAULT_REPLACE": "v / 3;", "FAULT_BY": "v / 4;", **ELSEWHERE}
    record(trace, "iterate", "v / 3", 1, driver=FAULTY, faults=wrong)
    found = analysis_of(trace, "--tolerance 1e-2", status=3)
    assert "differs from what the program read" in found["precision"]["problem"]
    assert found["confirmed"] == "none" and not found["first_nonfinite"]
    by_reciprocal = {"FAULT_REPLACE": "v / 3;", "FAULT_BY": "v * (1.0f / 3);", **ELSEWHERE}
    record(trace, "iterate", "v / 3", 1, driver=FAULTY, faults=by_reciprocal)
    found = analysis_of(trace, "--tolerance 1e-6")
    assert (found["confirmed"], found["recommendation"]) == ("rounding", "float")


@pytest.mark.parametrize("program", [["variance", "host"], ["until_one"]])
def test_a_recommendation_says_that_the_host_is_not_covered(analyze, program):
    found, _ = analyze(*program, options="--tolerance 1e-5")
    assert found["recommendation"] == "float"
    assert READ_BACK in found["precision"]["conclusion"] and READ_BACK in found["verdict"]


def test_the_rounding_of_a_float_argument_is_counted(analyze):
    found, _ = analyze("variance", "kernel", options="--tolerance 1e-5", status=1)
    assert found["recommendation"] == "double" and "per" in found["precision"]["host_changes"]
    found, _ = analyze("offset_by", 0.7, options="--tolerance 1e-6", status=3)
    assert found["outputs"][0]["error"] == 0 and found["precision"]["as_written"] == "unknown"
    # Half an ulp of 0.7, relative to the smallest result.
    assert found["precision"]["argument_error"] == pytest.approx(2 ** -25 / 0.2e-3, 0.05)


def test_arguments_that_are_said_to_be_exact_do_not_move(analyze):
    found, _ = analyze("offset_by", 0.75, options="--tolerance 1e-6 --exact-arguments")
    assert found["recommendation"] == "float" and "its arguments exact" in found["verdict"]


@pytest.mark.parametrize("typed, status", [("1.0000001", 3), ("0x1.000002p0", 0)])
def test_a_typed_argument_counts_only_if_it_is_rounded(kernel, typed, status):
    found = kernel("y[i] = x[i] * (rate - 1);", f"{ONE_SIZE} --arg float:{typed} --tolerance 1e-5",
                   status, "global const float* x, global float* y, float rate")
    assert (found["precision"]["argument_error"] > 0.1) == (status == 3)


def test_a_pass_says_when_tiny_values_count_as_zeros(kernel):
    found = kernel("y[i] = i ? x[i] + 1 : (1 - x[i] * 1e-9f - 1) * 1e-6f;",
                   X_TO_Y + " --tolerance 1e-6")
    assert "small values of y are judged against the median" in found["verdict"]


def test_a_pass_says_when_small_values_are_judged_against_the_median(kernel):
    found = kernel("y[i] = i == 0 ? -1 : i % 4 ? x[i] : 1 - cos(1e-4f * x[i]);",
                   ONE_SIZE + " --tolerance 1e-5")
    assert "small values of y are judged against the median" in found["verdict"]


@pytest.mark.parametrize("marker, expression, status", [
    ("nan", "sqrt(-x[i])", 1), ("inf", "x[i] * 1e30f * 1e30f", 1), ("nan", "2 * y[i]", 0),
    ("inf", "i % 2 ? fmin(x[i], y[i]) : y[i]", 0)])
def test_a_marker_from_the_host_hides_no_nan_or_infinity(analyze, marker, expression, status):
    found, printed = analyze("over_marker", marker, expression, status=status)
    assert printed == "False" and bool(found["first_nonfinite"]) == (status == 1)


def test_a_constant_of_a_program_that_is_built_after_a_read_cuts_the_chain(analyze):
    analyze("second_program", "before", options="--tolerance 1e-6")
    found, _ = analyze("second_program", "after", options="--tolerance 1e-6", status=3)
    assert "a constant in the source of shift" in reason_for_no_type(found)


def test_a_launch_that_the_driver_refused_counts_unless_it_is_made_up_for(analyze):
    analyze("refused_launch", "retry", options="--tolerance 1e-6")
    found, _ = analyze("refused_launch", "go-on", options="--tolerance 1e-6", status=3)
    assert found["partial"] == "the driver refused a launch of twice"


def test_every_read_is_judged(trace):
    record(trace, "frames", 18)
    # Without a tolerance there is no search for types, which would take long on so much data.
    assert analysis_of(trace)["outputs"][0]["error"] > 1e-2


def test_no_type_is_recommended_from_a_program_that_failed(analyze):
    found, _ = analyze("iterate", "v / 3", 2, 1, options="--tolerance 1e-4", status=3)
    assert "failed with exit status 1" in reason_for_no_type(found)


def test_the_error_of_an_atomic_sum_is_measured(analyze):
    found, printed = analyze("atomic_sum", options="--tolerance 1e-5 --lines", status=1)
    assert found["outputs"][0]["error"] == pytest.approx(float(printed), 1e-4)
    assert found["recommendation"] in ("mixed", "double") and found["lines"][0]["how"] == "long-sum"
    assert "atom_cmpxchg" in found["precision"]["patch"]


@pytest.mark.parametrize("parameter, body, status", [
    ("global uchar* p", "global float* x = (global float*)p; x[i] = sqrt(x[i] - 2);", 1),
    ("global uint* p", "p[i] = as_uint(sqrt(as_float(p[i]) - 2));", 1),
    ("global uint* p", "p[i] = 1 | as_uint(sqrt(as_float(p[i]) - 2));", 3),
    ("global uchar* p", "global float* x = (global float*)p; x[i] = sqrt(x[i]);", 0),
    ("global int* p", "p[i] = -1;", 0)])
def test_floats_behind_another_type_are_searched_for_nans(analyze, parameter, body, status):
    found, _ = analyze("on_start", parameter, body, status=status)
    assert bool(found["possible_nonfinite"]) == (status == 3)
    assert bool(found["first_nonfinite"]) == (status == 1)


def test_an_argument_that_an_extension_sets_is_a_gap(analyze):
    found, printed = analyze("pointer_by_extension", driver=FAULTY, status=3)
    assert printed == "nan" and found["launches"] == 1 and "USM" in found["partial"]


@needs_oclgrind
def test_oclgrind_takes_as_much_local_memory_as_the_device(kernel):
    found = kernel("local float tile[12288]; tile[i % 64] = x[i]; y[i] = tile[i % 64 / 2];",
                   ONE_SIZE, 1)
    assert "data race" in found["causes"][0]["evidence"]


@needs_oclgrind
def test_a_search_for_races_that_is_cut_short_is_no_pass(kernel):
    found = kernel("for (int k = 0; k < 1 << 19; ++k) y[i] += x[i];", ONE_SIZE + " --timeout 5", 3)
    assert "whether the kernel has a race is unknown" in found["verdict"]


@needs_oclgrind
def test_a_pass_names_what_was_left_out(kernel, without_oclgrind):
    verdict = kernel("y[i] = x[i];", ONE_SIZE)["verdict"]
    assert verdict == "PASS: repeats agree within the tolerance on one device"
    assert "only in the first and the last work-group" in kernel(
        "y[i] = x[i];", ONE_SIZE, size=32768)["verdict"]
    assert "not installed" in kernel("y[i] = x[i];", ONE_SIZE, faults=without_oclgrind)["verdict"]


@pytest.mark.parametrize("store, status", [
    ("vstore_half(x[i], i, y);", 1), ("if (i < 64) vstore_half4_rte(vload4(i, x), i, y);", 1),
    ("vstore_half_rtz(x[i], i, y);", 3)])
def test_the_rounding_of_vstore_half_is_not_taken_for_no_error(kernel, store, status):
    found = kernel(store,
                   "--arg random:float:256:1:2 --arg out:half:256 --local 64 --tolerance 1e-6",
                   status, "global const float* x, global half* y")
    [output] = found["outputs"]
    assert 2 ** -12 < output["error" if status == 1 else "reference_error"] <= 2 ** -10
    assert found["recommendation"] == ("float" if status == 1 else None)


@pytest.mark.parametrize("barrier, verdict, status", [
    ("", "not-rounding", 1), ("barrier(CLK_LOCAL_MEM_FENCE);", "unknown", 3)])
def test_only_a_call_makes_a_sum_parallel(kernel, tmp_path, barrier, verdict, status):
    terms = np.random.default_rng(0).random((16, 4096), np.float32)
    np.save(tmp_path / "x.npy", terms)
    np.save(tmp_path / "cpu.npy", terms.sum(axis=1, dtype=float) * (1 + 1e-4))
    found = kernel(f"{barrier} for (int k = 0; k < 4096; ++k) y[i] += atoms[4096 * i + k];",
                   f"--local 16 --arg in:{tmp_path}/x.npy --arg out:float:16 "
                   f"--reference y={tmp_path}/cpu.npy", status,
                   "global const float* atoms, global float* y", size=16)
    assert found["reference"][0]["verdict"] == verdict


@pytest.mark.parametrize("constant, use, value", [
    ("constant float c = 1.0f / 3;", "c", 1 / 3),
    ("constant float2 c[] = {(float2)(0.33331f, 1)};", "c[0].x", 0.33331),
    ("constant float most = 1.33331f; constant float c = most - 1;", "c", 0.33331),
    ("constant float first = 0.33331f; constant float c = first;", "c", 0.33331),
    ("constant float c[] = {1, (0.1f + 0.7f) * M_PI_F / 7.54f};", "c[1]", 0.8 * np.pi / 7.54),
    ("constant struct { int n; float2 v; } c = {1, (float2)(2, 1 - 2.0f / 3)};", "c.v.y", 1 / 3)])
def test_the_arithmetic_in_a_constant_is_measured_blamed_and_cured(kernel, tmp_path, constant, use,
                                                                   value):
    x = np.linspace(0.3334, 0.3335, 256, dtype=np.float32)
    np.save(tmp_path / "x.npy", x)
    found = kernel(f"y[i] = x[i] - {use};", f"--local 64 --arg in:{tmp_path}/x.npy "
                   f"--arg out:float:256 --tolerance 1e-6 --lines --save {tmp_path}/saved", 1,
                   before=constant)
    error = abs(np.load(tmp_path / "saved/y-A.npy") / (x.astype(float) - value) - 1).max()
    assert error > 1e-5 and found["outputs"][0]["error"] == pytest.approx(error, 1e-3)
    first = found["lines"][0]
    assert (first["line"], [other["line"] for other in first["needs"]]) == (3, [1])
    assert found["recommendation"] == "mixed" and found["precision"]["host_changes"] == []


@pytest.mark.parametrize("constants, value", [
    ("constant float c[] = {0.1f, 0.3f};", "x[i] + c[i & 1] * M_PI"),
    ("constant float c[] = {0.1f, 0.3f};", "x[i] - (i & 2 ? -c[0] : c[1]) * M_PI + 2"),
    ("constant float c = 2; constant int wide = sizeof c == 8;", "wide ? 0 : x[i] * 1.1f")])
def test_constants_keep_their_meaning_in_the_rewritten_code(kernel, constants, value):
    found = kernel(f"y[i] = {value};", ONE_SIZE + " --tolerance 1e-5", before=constants)
    assert 0 < found["outputs"][0]["error"] < 1e-6


def test_an_integer_constant_that_float_computes_is_measured(kernel):
    found = kernel("y[i] = x[i] * steps;", ONE_SIZE + " --tolerance 1e-5", 1,
                   before="constant int steps = 1.3f / 0.1f;")
    assert found["outputs"][0]["error"] == pytest.approx(1 / 13, 1e-4)


def test_double_is_not_said_to_miss_where_the_code_tests_its_own_type(kernel):
    found = kernel("y[i] = x[i] * (sizeof *x == 8 ? 1.2f : 1.1f);",
                   ONE_SIZE + " --tolerance 1e-9", 1)
    assert found["recommendation"] is None and "sizeof" in found["precision"]["conclusion"]


@pytest.mark.parametrize("call", ["__builtin_sqrtf(x[i])", "convert_float_rtz((1 << 30) + i)"])
def test_the_rounding_inside_a_built_in_that_keeps_its_type_is_unknown(kernel, call):
    found = kernel(f"y[i] = {call};", ONE_SIZE + " --tolerance 1e-12", 3)
    assert "the rounding inside " + call.split("(")[0] in found["precision"]["conclusion"]


def test_the_rounding_of_a_constant_that_keeps_its_type_is_unknown(kernel):
    found = kernel("y[i] = x[i] - c[0] + (((constant uint*)c)[1] >> 31);",
                   ONE_SIZE + " --tolerance 1e-3", 3, before="constant float c[] = {0.1f, 2};")
    assert "the rounding inside c" in found["precision"]["conclusion"]


@pytest.mark.parametrize("value, verdict, status",
                         [(-5, "unknown", 3), (np.inf, "rounding", 0), (2.0 ** 70, "rounding", 0)])
def test_an_overflow_does_not_explain_every_reference(kernel, tmp_path, value, verdict, status):
    np.save(tmp_path / "x.npy", np.full(256, 2.0 ** 70, np.float32))
    np.save(tmp_path / "cpu.npy", np.full(256, value, np.float32))
    found = kernel("y[i] = x[i] * x[i] / x[i];", f"--local 64 --arg in:{tmp_path}/x.npy "
                   f"--arg out:float:256 --reference y={tmp_path}/cpu.npy", status)
    assert found["reference"][0]["verdict"] == verdict


def test_a_reference_of_huge_integers_is_not_called_wrong(kernel, tmp_path):
    np.save(tmp_path / "cpu.npy", np.full(256, 2 ** 60))
    found = kernel("y[i] = (x[i] >= 0 ? 1L : 0L) << 60;", "--local 64 --arg random:float:256:0:1 "
                   f"--arg out:long:256 --reference y={tmp_path}/cpu.npy", 3,
                   "global const float* x, global long* y")
    assert found["reference"][0]["verdict"] == "unknown"


def test_a_pass_names_a_build_that_failed(kernel):
    found = kernel("y[i] = x[i];", ONE_SIZE + " --options -cl-fast-relaxed-math",
                   before="#ifndef __FAST_RELAXED_MATH__\n#error needs fast math\n#endif")
    assert "did not run without -cl-fast-relaxed-math" in found["verdict"]


@pytest.mark.skipif(not OCLGRIND_DRIVER.exists(), reason="Oclgrind is missing")
def test_devices_on_either_side_of_the_first_must_agree_with_each_other(kernel):
    found = kernel("y[i] = as_float(as_int(x[i] + 1) + 0 - BELOW);", ONE_SIZE + " --ulp 1", 1,
                   before="#ifdef __SPIR__\n#define BELOW 1\n#else\n#define BELOW 0\n#endif",
                   driver=[*POCL, *FAULTY, "--icd", OCLGRIND_DRIVER],
                   faults={"FAULT_REPLACE": "+ 0 -", "FAULT_BY": "+ 1 -"})
    assert "B and C" in [cause["device"] for cause in found["causes"]]
