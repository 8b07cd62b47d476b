"""Verdicts from the cache are those of a fresh judgement, and never hide a change."""

import os

import pytest
from support import FAULTY, POCL, clprec, macro, planted, valid

SQRT = "--function sqrt --type float --width 1"


@pytest.fixture
def run(tmp_path):
    """Returns each case without its cost, and whether all came from the cache."""
    def cases(*options, faults=None, status=0, cache=tmp_path):
        done = clprec(FAULTY, *options, "--json -", status=status,
                      faults={"CLPREC_CACHE": str(cache), **(faults or {})})
        results = valid(done)["devices"][0]["results"]
        return results, all([result.pop("cost")["from_cache"] for result in results])
    return cases


def test_a_second_run_takes_the_same_verdicts_from_the_cache(run):
    cases = "--function fract,ldexp,lgamma_r --type float --width 1,3 --effort quick"
    uncached, _ = run(cases, cache="", status=1)
    assert run(cases, status=1) == (uncached, False)
    assert run(cases, status=1) == (uncached, True)
    assert not run(cases, "--screen off", status=1)[1]


def test_one_changed_result_is_judged_anew(run):
    right = planted("return root;")
    run(SQRT, faults=right)
    assert run(SQRT, faults=right)[1]
    (wrong,), is_cached = run(SQRT, faults=planted("return x == 9 ? 3.00001f : root;"), status=1)
    assert not is_cached and wrong["witnesses"][0]["args"] == ["0x1.2p+3"]


def test_the_same_results_under_other_rules_are_judged_anew(run):
    flushes = planted("return fabs(x) < FLT_MIN ? x * 0 : root;")
    run(SQRT, faults={**flushes, "FAULT_FP_CONFIG": "6"})
    run(SQRT, faults=flushes, status=1)


def test_an_unwritten_result_is_told_from_one_with_the_same_bits(run):
    # These are the bits that an output holds before the first launch.
    stores = macro("sqrt", "(x) (x == -1 ? as_float(0xffa5c3e0u) : real(x))", "float real(float x)")
    skips = macro("sqrt", "(x) ({ if (x == -1) return; real(x); })", "float real(float x)")
    run(SQRT, faults=stores)
    (result,), _ = run(SQRT, faults=skips, status=1)
    assert set(result["findings"]) == {"unwritten"}


def test_a_damaged_or_unusable_cache_changes_no_verdict(run, tmp_path):
    first = run(SQRT)
    for file in (tmp_path / "verdicts").iterdir():
        file.write_bytes(file.read_bytes()[:-9] + bytes(9 * [7]))
    assert run(SQRT) == first
    assert run(SQRT) == (first[0], True)
    (tmp_path / "file").write_text("mine")
    assert run(SQRT, cache=tmp_path / "file") == first
    assert (tmp_path / "file").read_text() == "mine"


def test_a_link_or_a_pipe_in_the_cache_is_replaced(run, tmp_path):
    first = run(SQRT)
    (tmp_path / "mine").write_text("mine")
    for make in os.mkfifo, lambda file: file.symlink_to(tmp_path / "mine"):
        for file in (tmp_path / "verdicts").iterdir():
            file.unlink()
            make(file)
        assert run(SQRT) == first
    assert (tmp_path / "mine").read_text() == "mine"


def test_verdicts_hold_for_another_driver_but_not_for_other_libraries_of_the_judge(run, tmp_path):
    run(SQRT)
    on_pocl = clprec(POCL, SQRT, "--json -", faults={"CLPREC_CACHE": str(tmp_path)})
    assert valid(on_pocl)["devices"][0]["results"][0]["cost"]["from_cache"]
    assert not run(SQRT, faults={"LD_PRELOAD": "libresolv.so.2"})[1]
