"""A CPU's compiler vectorises a kernel of one scalar call, so that is what a run must test."""

import json

import pytest
from support import FAULTY, INTEL_LIBRARY, POCL, clprec, macro, needs_intel, valid

INTEL = ["--icd", INTEL_LIBRARY]
FLOOR = (FAULTY, "--function floor,ceil --type float --width 1,4 --effort quick")
WRONG_FLOOR = macro("floor", "(x) trunc(x)")


@pytest.mark.parametrize("driver, mode, functions", [
    # Results out of an integer's range are open, and PoCL's vector code gives others.
    (POCL, "default", "convert_char,convert_uchar,convert_short,convert_ushort,convert_uint"),
    pytest.param(INTEL, "default", "step,rsqrt,pown", marks=needs_intel),
    pytest.param(INTEL, "spirv", "step,rsqrt", marks=needs_intel)])
def test_a_scalar_has_the_same_results_whatever_else_is_selected(driver, mode, functions):
    def scalars(*selection):
        run = clprec(driver, "--type float --effort quick --json - --mode", mode, *selection,
                     status=(0, 1))
        return {case["function"]: (case["status"], case["digest"])
                for case in valid(run)["devices"][0]["results"] if case["width"] == 1}

    alone = {}
    for function in functions.split(","):
        alone |= scalars("--width 1 --function", function)
    assert len(alone) == len(functions.split(","))
    assert scalars("--function", functions) == alone
    assert scalars("--width 1 --function", functions) == alone


@pytest.fixture
def old_run(tmp_path):
    """As an earlier release saw a fault of vector code: its scalar kernel did not reach it."""
    right = valid(clprec(*FLOOR, "--json -"))["devices"][0]["results"]
    run = valid(clprec(*FLOOR, "--json -", faults=WRONG_FLOOR, status=1))
    results = run["devices"][0]["results"]
    results[:] = [new if new["width"] != 1 else old for old, new in zip(right, results)]
    (tmp_path / "old.json").write_text(json.dumps({**run, "rules": 3}))
    return tmp_path / "old.json"


def scalar_change(*gate, faults=WRONG_FLOOR, status=0):
    diff = valid(clprec(*FLOOR, *gate, "--json -", faults=faults, status=status))["diff"]
    [kind] = [c["kind"] for c in diff["devices"][0]["changes"] if c["width"] == 1]
    return kind


def test_an_old_gate_passes_a_scalar_that_only_repeats_its_vectors(old_run, tmp_path):
    known = tmp_path / "known.txt"
    known.write_text("floor float 4 default *\n")
    other_fault = macro("floor", "(x) (sizeof(x) == 4 ? rint(x) : trunc(x))")
    for gate in (("--baseline", old_run), ("--known", known)):
        assert scalar_change(*gate) == "newly-checked"
        assert scalar_change(*gate, faults=other_fault, status=1) == "new-failure"


def test_a_new_gate_fails_that_scalar(old_run, tmp_path):
    known = tmp_path / "known.txt"
    known.write_text("rules=4\nfloor float 4 default *\n")
    old_run.write_text(json.dumps({**json.loads(old_run.read_text()), "rules": 4}))
    for gate in (("--baseline", old_run), ("--known", known)):
        assert scalar_change(*gate, status=1) == "new-failure"


def test_a_resumed_scalar_runs_again_if_its_vectors_gave_other_results(old_run):
    done = clprec(*FLOOR, "--json - --resume", old_run, faults=WRONG_FLOOR, status=1)
    assert [(case["function"], case["width"]) for case in valid(done)["devices"][0]["results"]
            if case["status"] == "fail"] == [("floor", 1), ("floor", 4)]
