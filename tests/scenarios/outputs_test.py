"""`analyze` on programs as scientists write them, against errors that NumPy computes."""
import sys

import pytest
from support import FAULTY, POCL, ROOT, X_TO_Y, analysis_of, clprec


@pytest.fixture
def science(trace):
    """Records a program of science.py, and returns the numbers that it printed."""
    def run(*program, driver=POCL, **more):
        script = ROOT / "tests/scenarios/programs/science.py"
        done = clprec("record --output", trace, driver, ["--", sys.executable, script, *program],
                      **more)
        return [float(word) for word in done.stdout.split()]
    return run


def verdicts(found):
    return {output["name"]: output["as_written"] for output in found["outputs"]}


def test_a_self_test_does_not_drown_the_real_work(science, trace):
    assert science("self_test", 2) == [0, 0]
    found = analysis_of(trace, "--tolerance 1e-5", status=1)
    assert verdicts(found) == {"v": "misses", "x": "meets"}
    assert [event["kernel"] for event in found["nonfinite"]] == ["probe"]
    for choice in ("--output x", "--skip-kernel pr*"):
        found = analysis_of(trace, "--tolerance 1e-5", choice)
        assert verdicts(found) == {"x": "meets"} and found["recommendation"] == "float"
    for choice in ("--output y", "--skip-kernel prob", "--skip-kernel *"):
        clprec("analyze", trace, POCL, choice, status=2)


def test_each_kernel_that_makes_a_nan_is_listed_with_the_statement_that_starts_it(science, trace):
    assert science("self_test", 0) == [0, 2]
    events = analysis_of(trace, status=1)["nonfinite"]
    assert [(event["kernel"], [(o["operation"], o["makes"], o["in_double_too"])
                               for o in event["origins"]]) for event in events] == [
        ("probe", [("exp", "infinity", False)]), ("work", [("sqrt", "nan", True)])]
    assert events[1]["origins"][0]["text"] == (
        "x[i] = sqrt(x[i] - 1.5f) + (isfinite(harmless) ? 0 : 1);")


def test_two_buffers_with_one_name_are_two_outputs(science, trace):
    errors = science("two_results")
    found = analysis_of(trace, "--tolerance 1e-5 --exact-arguments", status=1)
    assert verdicts(found) == {"x#1": "meets", "x#2": "misses"}
    assert [output["error"] for output in found["outputs"]] == pytest.approx(errors, 1e-6)
    assert (found["growth"]["onset"]["launch"], found["growth"]["onset"]["kernel"]) == (1, "shift")


def test_an_output_from_unwritten_memory_is_set_aside_and_invents_no_infinity(science, trace):
    assert science("unwritten", faults={"MALLOC_PERTURB_": "190"}) == [0]
    found = analysis_of(trace, "--tolerance 1e-6", status=3)
    assert verdicts(found) == {"y": "meets"} and found["nonfinite"] == []
    assert "compute z from memory that the program never wrote" in found["verdict"]
    analysis_of(trace, "--tolerance 1e-6 --output y")


def test_output_chooses_among_a_kernels_buffers(kernel):
    def run(more, status):
        return kernel("y[i] = x[i] / 3; z[i] = (x[i] + 4096) - 4096;",
                      f"--local 64 {X_TO_Y} --arg out:float:256 --tolerance 1e-6 {more}", status,
                      "global const float* x, global float* y, global float* z")
    assert verdicts(run("", 1)) == {"y": "meets", "z": "misses"}
    assert verdicts(run("--output y", 0)) == {"y": "meets"}
    assert "unknown output" in run("--output w", 2)


def test_a_skipped_kernels_rounding_counts_in_the_outputs_that_it_reaches(science, trace):
    [error] = science("handed_back")
    [output] = analysis_of(trace, "--tolerance 1e-6 --skip-kernel add", status=1)["outputs"]
    assert output["error"] == pytest.approx(error, 1e-6)


def test_an_integer_that_is_not_judged_may_reach_an_output_through_the_host(science, trace):
    assert science("counted")[0] > 1e-2
    found = analysis_of(trace, "--tolerance 1e-5 --output y --exact-arguments", status=3)
    assert "argument by of scale" in found["cuts"][0]["what"] and found["recommendation"] is None


def test_a_nan_that_a_rounded_argument_makes_is_not_said_to_happen_in_double(science, trace):
    in_float, in_double = science("deviation")
    assert in_float > 0 and in_double == 0
    found = analysis_of(trace, "--tolerance 1e-3", status=1)
    assert found["first_nonfinite"]["origins"][0]["in_double_too"] is None
    assert found["recommendation"] is None


def test_integers_that_may_be_fixed_point_numbers_miss_only_if_they_would_as_those(science, trace):
    [error] = science("fixed_point")
    found = analysis_of(trace, "--tolerance 1e-5", status=3)
    assert f"force change, by up to {error:.1e}" in found["precision"]["conclusion"]
    assert verdicts(analysis_of(trace, f"--tolerance {error / 2}", status=1)) == {"force": "misses"}


def test_a_nan_that_is_passed_on_after_the_last_read_with_one_is_only_noted(science, trace):
    assert science("filled_late") == [0]
    found = analysis_of(trace)
    assert not found["nonfinite"] and "Kernel keep passes a NaN" in found["notes"][0]


def test_a_change_is_shown_though_the_source_names_a_file_that_is_not_there(science, trace):
    science("built_elsewhere")
    text = clprec("analyze", trace, POCL, "--tolerance 1e-6", status=1).stdout
    assert "rows.cl:2\n  - float total = 0;\n  + double total = 0;" in text


@pytest.mark.parametrize("stages, verdict, status",
                         [("joined", "unknown", 3), ("apart", "misses", 1)])
def test_an_error_after_a_cut_is_a_miss_only_if_its_stage_starts_afresh(science, trace, stages,
                                                                        verdict, status):
    science("darkest", stages)
    found = analysis_of(trace, "--tolerance 1e-3 --output z --measure element", status=status)
    assert found["outputs"][0]["error"] > 1e-3 and verdicts(found) == {"z": verdict}


def test_a_round_trip_into_an_image_does_not_hide_its_rounding(science, trace):
    assert science("through_image")[0] > 1e-4
    assert verdicts(analysis_of(trace, "--tolerance 1e-6", status=3))["y"] == "unknown"


def test_a_buffer_is_known_though_the_last_at_its_address_is_reported_gone_late(science, trace):
    assert science("renewed", driver=FAULTY, faults={"FAULT_LATE_END": "1"})[0] < 40
    assert verdicts(analysis_of(trace, "--tolerance 1e-6")) == {"x": "meets"}


@pytest.mark.parametrize("lane, nans", [("x", 0), ("w", 64)])
def test_a_nan_from_the_host_fails_only_if_an_output_gets_it(science, trace, lane, nans):
    assert science("padded", lane) == [nans]
    found = analysis_of(trace, status=1 if nans else 0)
    assert any("from the host's data" in note for note in found["notes"]) == (nans == 0)


def test_a_high_and_a_low_part_are_judged_as_one_number_and_left_alone(science, trace):
    assert science("pairs", "beside")[0] < 1e-13
    found = analysis_of(trace, "--tolerance 1e-11 --lines")
    assert found["recommendation"] == "float" and found["precision"]["patch"] == ""
    assert found["outputs"][0]["low_parts"] and found["outputs"][0]["error"] < 1e-13


def test_low_parts_in_a_buffer_of_their_own_never_make_a_miss(science, trace):
    assert science("pairs", "apart")[0] < 1e-13
    assert analysis_of(trace, "--tolerance 1e-6")["precision"]["patch"] == ""
    assert analysis_of(trace, "--tolerance 1e-11", status=3)["recommendation"] is None


@pytest.mark.parametrize("program, has_patch", [("complex_steps", True), ("rows_of_bytes", False)])
def test_floats_are_followed_through_other_types(science, trace, program, has_patch):
    [error] = science(program)
    found = analysis_of(trace, "--tolerance 1e-12", status=1)
    assert found["outputs"][0]["error"] == pytest.approx(error, 1e-4)
    assert found["recommendation"] == "double"
    assert all(trial["seconds"] for trial in found["precision"]["trials"])
    assert bool(found["precision"]["patch"]) == has_patch
