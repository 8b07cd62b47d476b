"""clprec kernel tells a compiler's fault from the kernel's, and both from legal results."""

import pytest
from support import FAULTY, POCL, X_TO_Y, kinds, needs_oclgrind

pytestmark = needs_oclgrind

ONE_SIZE = X_TO_Y + " --local 64"
SQUARE = "y[i] = x[i] * x[i] + 1;"
# A device that rounds to nearest and has infinities, but need not keep subnormals or round its
# division correctly.
LAX = {"FAULT_FP_CONFIG": "6"}
SWAP = """volatile global uint* p = (volatile global uint*)y; uint seen;
    do seen = *p;
    while (atomic_cmpxchg(p, seen, as_uint(as_float(seen) + x[i])) != seen);"""


def wrong(factor):
    """A compiler that multiplies the first value stored in y by `factor`."""
    return {"FAULT_REPLACE": "y[i] = ", "FAULT_BY": f"y[i] = ({factor}) * "}


@pytest.mark.parametrize("body, factor, drivers, blamed", [
    (SQUARE, "1 + IS_OPTIMISED * (i == 7)", FAULTY, "A"),
    ("y[i] = exp(x[i]) + dot((float2)x[i], (float2)1) / 3;", "1 + IS_OPTIMISED * (i == 7)",
     FAULTY, "A"),
    (SQUARE, "1 + (i == 7)", POCL + FAULTY, "B"),
    ("y[i] = (uchar)(x[i] * 100) + 900 / (i + 1);", "1 + (i == 7)", POCL + FAULTY, "B"),
    (SQUARE, "1 + (i == 7)", FAULTY, "A and Oclgrind"),
    ("y[i] = x[i];", "i == 7 ? 1.0001f : 1", POCL + FAULTY, "B"),
    ("y[i] = x[i] * 0;", "i == 7 ? -1 : 1", POCL + FAULTY, "B")])
@pytest.mark.slow_cases
def test_a_wrong_build_fails_whatever_the_tolerance_and_gives_its_element(
        kernel, body, factor, drivers, blamed):
    found = kernel(body, ONE_SIZE + " --atol 100", 1, driver=drivers, faults=wrong(factor))
    [cause] = found["causes"]
    assert (cause["kind"], cause["device"]) == ("miscompilation", blamed)
    assert cause["element"]["index"] == 7 and "y[7] is" in cause["evidence"]
    assert found["tolerance"] is None and found["outputs"][0]["tolerance"] is None
    assert "identical" not in [step["found"] for step in found["steps"]]


def test_a_build_that_is_wrong_in_one_work_group_size_is_found(kernel):
    for factor in ("1 + (get_local_size(0) == 4)", "1 + IS_OPTIMISED * (get_local_size(0) == 4)"):
        assert kinds(kernel(SQUARE, X_TO_Y, 1, driver=FAULTY, faults=wrong(factor))) == {
            "miscompilation"}


def test_a_lost_nan_is_a_wrong_build_on_a_device_that_may_flush(kernel, tmp_path):
    (tmp_path / "x").write_text("inf\n-3\n" * 128)
    found = kernel("y[i] = x[i / 1] * 0.0f;",
                   f"--arg in:{tmp_path}/x --arg out:float:256 --local 64", 1, driver=POCL + FAULTY,
                   faults={"FAULT_REPLACE": "x[i / 1] * 0.0f", "FAULT_BY": "0", **LAX})
    assert [(cause["kind"], cause["device"]) for cause in found["causes"]] == [
        ("miscompilation", "B")]


@pytest.mark.parametrize("body, faults, doubt", [
    ("y[i] = x[i] / 3;", LAX, "may divide floats"),
    ("y[i] = x[i] * (i ? 1 : 1e-40f);", LAX, "if subnormals are flushed"),
    ("y[i] = (uchar)(1.5f * tanh(x[i] + 300)) + x[i];", {}, "does not fit the integer"),
    ("const int n = i + 2147483600; y[i] = (n + 100 > n) + x[i];", {}, "signed overflow"),
    ("y[i] = x[i]; half* unused;", {}, "uses half"),
    # Oclgrind 21.10 stops with an error of its own here, which is no fault of the kernel.
    ("int q; y[i] = remquo(x[i], 0.3f, &q) + q;", {}, "uses remquo"),
    ("local int n; if (i > 999) atomic_inc(&n); y[i] = x[i];", {}, "atomic_inc"),
    ("y[i] = x[i];\n#ifdef cl_khr_fp16\n#endif\n", {}, "tests cl_khr_fp16")])
@pytest.mark.slow_cases
def test_no_compiler_is_blamed_while_something_legal_could_explain_the_difference(
        kernel, body, faults, doubt):
    found = kernel(body, ONE_SIZE, 1, driver=POCL + FAULTY, faults={**wrong("2"), **faults})
    # A real optimiser may make use of undefined behaviour too, which adds causes.
    assert kinds(found) == {"unexplained"}
    assert all(doubt in cause["evidence"] for cause in found["causes"])
    assert found["tolerance"] is None


def test_no_compiler_is_blamed_without_a_check_for_races(kernel, without_oclgrind):
    found = kernel(SQUARE, ONE_SIZE, 1, driver=FAULTY,
                   faults={**wrong("1 + IS_OPTIMISED"), **without_oclgrind})
    assert kinds(found) == {"unexplained"} and "not installed" in found["causes"][0]["evidence"]


def test_a_change_with_the_work_group_size_alone_is_not_called_a_race(kernel):
    found = kernel("y[i] = x[i]; half* unused;", X_TO_Y, 1, driver=FAULTY,
                   faults=wrong("1 + (get_local_size(0) == 4)"))
    [cause] = found["causes"]
    assert cause["kind"] == "unexplained" and "race" not in cause["evidence"] + cause["change"]


def test_an_uninitialised_value_is_the_kernels_fault(kernel):
    found = kernel("float t[2]; t[i & 1] = x[i]; y[i] = t[0] + 1;", ONE_SIZE, 1, driver=FAULTY,
                   faults=wrong("1 + IS_OPTIMISED"))
    assert kinds(found) == {"nondeterminism"} and "ninitialized" in found["causes"][0]["evidence"]


def test_a_divergent_barrier_fails(kernel):
    # The planted text keeps PoCL from the barrier, as a driver that tolerates it would.
    found = kernel("if (get_local_id(0) < 2) barrier(CLK_LOCAL_MEM_FENCE); y[i] = 1;", ONE_SIZE, 1,
                   driver=FAULTY, faults={"FAULT_REPLACE": "barrier(", "FAULT_BY": "(void)("})
    [cause] = found["causes"]
    assert cause["kind"] == "barrier-divergence" and "line 3" in cause["evidence"]


@pytest.mark.parametrize("before, body", [
    ("kernel void other(volatile global int* p) { atomic_cmpxchg(p, 0, 1); }", "y[1] += x[i];"),
    ("", SWAP + "\ny[1] += x[i];"),
    ("", SWAP + "\ny[i + 1] = y[0];"),
    ("", "y[i + 1] = y[0]; " + SWAP.replace("\n", ""))])
def test_a_compare_and_swap_excuses_no_other_race(kernel, before, body):
    found = kernel(body, "--arg random:float:256:0:1 --arg out:float:257 --local 256 --atol 1e9", 1,
                   before=before)
    assert "data race" in found["causes"][0]["evidence"] and found["tolerance"] is None


def test_a_flood_of_other_messages_hides_no_race(kernel):
    found = kernel("volatile global const float* before = x; local float shared;\n"
                   "for (int k = 0; k < 40; ++k) y[i] += before[-1] > 1e30f;\n"
                   "barrier(CLK_LOCAL_MEM_FENCE); if (get_group_id(0) == 3) shared = x[i];\n"
                   "barrier(CLK_LOCAL_MEM_FENCE); if (get_group_id(0) == 3) y[i] = shared;",
                   ONE_SIZE, 1)
    evidence = " ".join(cause["evidence"] for cause in found["causes"])
    assert "Invalid read" in evidence and "data race at local memory, line 5" in evidence


def test_a_race_in_another_work_group_size_is_found(kernel):
    found = kernel("local float t[64]; t[get_local_id(0) % 64] = x[i];"
                   "barrier(CLK_LOCAL_MEM_FENCE); y[i] = t[get_local_id(0) % 64];", X_TO_Y, 1)
    assert "In work-groups of 256, Oclgrind reports: Write-write" in found["causes"][0]["evidence"]
