"""Recording whole programs, and analysing their traces."""
import resource
import shlex
import signal

import pytest
from support import FAULTY, POCL, ROOT, analysis_of, clprec, macro, record

CHAOS = "3.9f * v * (1 - v)"


def test_a_whole_solve_errs_as_a_separate_double_version_says(analyze):
    found, printed = analyze("lu", options="--tolerance 1e-6 --lines", status=1)
    assert found["launches"] == 11 and found["devices"][0]["replay"] == "same"
    assert 10 ** -found["outputs"][0]["digits"] == pytest.approx(float(printed), 1e-4)
    assert found["recommendation"] == "mixed" and found["lines"]
    assert found["precision"]["host_changes"] == ["a", "m", "b"]


def test_double_follows_the_byte_offsets_of_pyopencls_arrays(analyze):
    found, printed = analyze("arrays", options="--tolerance 1e-6", status=1)
    assert 10 ** -found["outputs"][0]["digits"] == pytest.approx(float(printed), 1e-4)
    assert found["recommendation"] == "double"
    assert all(trial["seconds"] for trial in found["precision"]["trials"])


def test_time_steps_drift_as_a_separate_double_version_says(analyze):
    found, printed = analyze("wave", options="--tolerance 1e-4")
    assert 10 ** -found["outputs"][0]["digits"] == pytest.approx(float(printed), 1e-4)
    assert found["growth"]["kind"] == "drift" and found["recommendation"] == "float"


@pytest.mark.parametrize("expression, kind, launch", [
    (CHAOS, "chaos", None), ("n == 217 ? (v + 1e4f) - 1e4f : v", "step", 217),
    ("v / 3 + 1", "none", None)])
def test_the_growth_of_the_error_is_named(analyze, expression, kind, launch):
    growth = analyze("iterate", expression, 300)[0]["growth"]
    assert (growth["kind"], growth["launch"]) == (kind, launch)


def test_a_planted_nan_is_found_at_its_launch(analyze):
    found, _ = analyze("iterate", "n == 137 && get_global_id(0) == 9 ? sqrt(-v) : v", 200, status=1)
    event = found["first_nonfinite"]
    assert [event[key] for key in ("launch", "kernel", "argument", "element")] == [
        137, "advance", "x", 9]


def test_the_first_difference_of_two_devices_is_diagnosed_and_can_be_repeated(trace):
    record(trace, "iterate", "n < 7 ? v * 0.5f + 0.25f : sin(v)", 12)
    biased = macro("sin", "(x) (real_sin(x) * 1.001f)", "double real_sin(double x)")
    found = analysis_of(trace, FAULTY, status=1, faults=biased)
    assert found["first_difference"]["launch"] == 7
    assert "built-in" in [cause["kind"] for cause in found["causes"]]
    assert "built-in" in clprec(shlex.split(found["command"])[1:], status=1, faults=biased).stdout


def test_round_trips_are_followed_and_host_arithmetic_cuts_the_chain(analyze):
    found, _ = analyze("through_host", 1, options="--tolerance 1e-5", status=1)
    assert found["round_trips"] == 60 and not found["cuts"]
    assert found["outputs"][0]["error"] > 0.1 and found["recommendation"] != "float"
    found, _ = analyze("through_host", 0.999, options="--tolerance 1e-5", status=3)
    assert found["cuts"][0]["launch"] == 1 and found["recommendation"] is None


def test_independent_inputs_vouches_for_the_data_that_cuts_the_chain(trace):
    record(trace, "late_input")
    found = analysis_of(trace, "--tolerance 1e-5", status=3)
    assert found["cuts"] and found["recommendation"] is None
    found = analysis_of(trace, "--tolerance 1e-5 --independent-inputs")
    assert found["cuts"] and found["recommendation"] == "float"


def test_refuse_binaries_makes_a_program_with_a_cache_build_from_source(trace, tmp_path):
    cache = tmp_path / "cache"
    assert record(trace, "cached", cache).stdout == "from source\n"
    done = record(tmp_path / "second.trace", "cached", cache)
    assert done.stdout == "from the cache\n" and "--refuse-binaries" in done.stderr
    assert record(trace, "cached", cache, options="--refuse-binaries").stdout == "from source\n"
    assert analysis_of(trace)["whole"]


def test_huge_doubles_have_the_norm_wise_error_of_small_ones(analyze):
    small, huge = (analyze("scaled", exponent)[0]["outputs"][0]["digits"] for exponent in (0, 700))
    assert 6 < small < 9 and huge == pytest.approx(small, 1e-12)


def test_every_kind_of_transfer_replays(analyze):
    found, _ = analyze("transfers")
    assert found["whole"] and found["launches"] == 20 and found["devices"][0]["replay"] == "same"
    assert found["precision"]["faithful"] and "22 reads" in found["devices"][0]["text"]


def test_what_cannot_be_replayed_is_named(analyze):
    found, _ = analyze("with_atomic_svm", options="--tolerance 1e-6", status=3)
    assert not found["whole"] and "SVM" in found["partial"] and found["recommendation"] is None
    assert "cache" not in found["partial"]


@pytest.mark.parametrize("ending, status", [
    ("7", 7), ("SIGKILL", -signal.SIGKILL), ("SIGSEGV", -signal.SIGSEGV)])
def test_the_program_ends_as_it_would_and_leaves_its_launches(trace, ending, status):
    done = record(trace, "iterate", "1", 5, ending, status=status)
    assert done.stdout == "1.0\n" and done.stderr.startswith("to the error stream\n")
    found = analysis_of(trace, status=3)
    assert found["launches"] == 5 and found["whole"] == (status > 0)


def test_the_programs_status_survives_an_ignored_sigchld(trace):
    record(trace, "iterate", "1", 1, "7", status=7,
           preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))


@pytest.mark.parametrize("options, file_limit", [("--max-size 5", None), ("", 5 << 20)])
def test_the_program_goes_on_when_the_trace_cannot(trace, options, file_limit):
    def limit_files():
        if file_limit:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
    done = record(trace, "fresh_data", 10, options=options, preexec_fn=limit_files)
    assert done.stdout.startswith("finished") and "not the whole program" in done.stderr
    assert trace.stat().st_size <= 5 << 20 and 0 < analysis_of(trace, status=3)["launches"] < 10


def test_a_bad_trace_is_refused_and_a_cut_one_is_not_whole(trace):
    record(trace, "iterate", CHAOS, 50)
    good = trace.read_bytes()
    middle = len(good) // 2
    for content, cause in [(b"", "not a"), (b"{}" * 99, "not a"),
                           (good[:16] + b"\x09" + good[17:], "newer"),
                           (good[:middle] + b"\xff\xfe" + good[middle + 2:], "damaged")]:
        trace.write_bytes(content)
        assert cause in clprec("analyze", trace, POCL, status=2).stderr
    trace.write_bytes(good[:-2000])
    found = analysis_of(trace, status=3)
    assert not found["whole"] and 0 < found["launches"] < 50


def test_a_trace_of_version_1_opens_whole():
    found = analysis_of(ROOT / "tests/data/format-1/lu.trace")
    assert found["whole"] and found["launches"] == 11 and found["outputs"][0]["digits"] < 4
