"""No command replaces a file of the user's, or leaves a temporary one."""
import os
import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from support import CLPREC, FAULTY, HOST, POCL, ROOT, analysis_of, clprec, planted, record, valid

EARLIER_PATCH = "--- a/k.cl\n+++ b/k.cl\n@@ -1,1 +1,1 @@\n-float s;\n+double s;\n"
EARLIER_TRACE = (ROOT / "tests/data/format-1/lu.trace").read_bytes()
NO_LAUNCH = ["--", sys.executable, "-c", "raise SystemExit(5)"]
ONE_VALUE = "--global 1 --arg out:float:1"


def test_a_patch_or_a_trace_replaces_no_other_kind_of_file(tmp_path):
    for content in ("kernel void k() {}\n", "Notes on the fix:\n" + EARLIER_PATCH):
        (tmp_path / "own").write_text(content)
        for command in ("analyze --tolerance 0.1 --patch own", "record --output own"):
            done = clprec(command, POCL, "-- touch ran", status=2, cwd=tmp_path)
            assert "replaces nothing else" in done.stderr
        assert (tmp_path / "own").read_text() == content and not (tmp_path / "ran").exists()


def test_a_report_does_not_replace_the_source_of_a_recorded_kernel(tmp_path):
    source = "kernel void k(global float* x) { x[get_global_id(0)] /= 3; }\n"
    (tmp_path / "k.cl").write_text(source)
    done = clprec("analyze --json k.cl", POCL, [*HOST, "from_file"], status=2, cwd=tmp_path)
    assert "the source of one of" in " ".join(done.stderr.split())
    assert (tmp_path / "k.cl").read_text() == source


def test_a_run_without_a_launch_keeps_the_earlier_trace_and_patch(trace, tmp_path):
    trace.write_bytes(EARLIER_TRACE)
    (tmp_path / "fix.diff").write_text(EARLIER_PATCH)
    assert "is kept" in clprec("record --output", trace, POCL, NO_LAUNCH, status=5).stderr
    done = clprec("analyze --tolerance 1e-6 --patch fix.diff --json - --output", trace, POCL,
                  NO_LAUNCH, status=3, cwd=tmp_path)
    assert valid(done, "analyze")["launches"] == 0
    assert trace.read_bytes() == EARLIER_TRACE
    assert (tmp_path / "fix.diff").read_text() == EARLIER_PATCH
    trace.chmod(0o600)
    record(trace, "iterate", "v / 3", 2)
    assert analysis_of(trace)["launches"] == 2 and trace.stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir(tmp_path)) == ["fix.diff", trace.name]


def test_a_change_that_the_users_text_cannot_hold_gives_no_patch(tmp_path):
    (tmp_path / "sum.h").write_text("float NAME(float v, int n) {\n  float total = 0;\n"
                                    "  for (int k = 0; k < n; ++k) total += v;\n"
                                    "  return total;\n}\n")
    (tmp_path / "k.cl").write_text(
        '#define NAME many\n#include "sum.h"\n#undef NAME\n#define NAME few\n#include "sum.h"\n'
        "kernel void k(global float* y) { *y = many(0.1f, 20000) + few(0.5f, 2); }\n")
    (tmp_path / "fix.diff").write_text(EARLIER_PATCH)
    found = valid(clprec("kernel k.cl --json - --tolerance 1e-6 --patch fix.diff", ONE_VALUE, POCL,
                         status=1, cwd=tmp_path), "kernel")
    assert found["needs_double"] == ["total"] and found["precision"]["patch"] == ""
    assert "cannot be written as a patch" in found["precision"]["conclusion"]
    assert (tmp_path / "fix.diff").read_text() == EARLIER_PATCH


def test_saved_outputs_replace_only_untouched_earlier_ones(tmp_path, without_oclgrind):
    (tmp_path / "k.cl").write_text("kernel void k(global float* y) { *y = VALUE; }")

    def save(value, status=0):
        return clprec(f"kernel k.cl --save . -DVALUE={value}", ONE_VALUE, POCL, status=status,
                      faults=without_oclgrind, cwd=tmp_path)

    save(1)
    save(2)
    assert np.load(tmp_path / "y-A.npy") == [2]
    np.save(tmp_path / "y-A.npy", np.float32([7]))
    assert "y-A.npy' would be replaced" in save(2, status=2).stderr
    assert np.load(tmp_path / "y-A.npy") == [7]


def test_a_saved_launch_goes_where_it_replaces_nothing(trace, tmp_path, without_oclgrind):
    record(trace, "iterate", "v / 3", 1)
    biased = {"FAULT_REPLACE": "v / 3;", "FAULT_BY": "v * (1.0f / 3);", **without_oclgrind}

    def saved_source(*options):
        found = analysis_of(trace.name, FAULTY, *options, status=1, faults=biased, cwd=tmp_path)
        return tmp_path / shlex.split(found["command"])[2]

    source = saved_source()
    source.write_text("// edited")
    assert saved_source() == tmp_path / "program.trace-launch-0-2/advance.cl"
    np.save(tmp_path / "x.npy", [1, 2])
    assert saved_source("--save .") == tmp_path / "launch-0-2/advance.cl"
    assert source.read_text() == "// edited" and list(np.load(tmp_path / "x.npy")) == [1, 2]


def test_an_edited_reproducer_stays_and_an_untouched_one_is_renewed(tmp_path):
    def reproducers(result):
        clprec(FAULTY, "--function sqrt --type float --width 1 --effort quick --reproducer",
               tmp_path, faults=planted(f"return x == 9 ? {result} : root;"), status=1)
        return {path: path.read_text() for path in tmp_path.glob("*.c")}

    [(path, first)] = reproducers(4).items()
    [second] = reproducers(5).values()
    assert second != first
    path.write_text("// edited")
    assert reproducers(5) == {path: "// edited", path.with_stem(path.stem + "-2"): second}


@pytest.mark.parametrize("how, launches", [("close", 2), ("dup2", 2), ("fork", 1)])
def test_the_recorder_writes_to_no_file_of_the_programs(trace, tmp_path, how, launches):
    done = record(trace, "take_descriptors", how, cwd=tmp_path)
    assert (tmp_path / "own.bin").read_bytes() == bytes(64)
    assert f"recorded {launches} launch" in done.stderr and "not the whole" not in done.stderr


def test_a_step_that_could_not_be_written_marks_the_trace(trace):
    assert "not the whole program" in record(trace, "take_descriptors", "exhaust").stderr


def started(arguments, folder, **environment):
    return subprocess.Popen([CLPREC, *map(str, arguments)], text=True, stdout=subprocess.PIPE,
                            env={**os.environ, "TMPDIR": str(folder), **environment})


def test_sigterm_during_the_recording_leaves_no_temporary_trace(tmp_path):
    process = started(["analyze", *POCL, *HOST, "wait_after_launch"], tmp_path)
    assert process.stdout.readline() == "launched\n" and list(tmp_path.glob("*/trace"))
    process.terminate()
    assert process.wait(30) == -signal.SIGTERM and not list(tmp_path.glob("clprec-*"))


def test_ctrl_c_during_the_analysis_leaves_no_temporary_trace(tmp_path):
    # A Clang that never answers holds the analysis while the trace and its headers exist.
    clang = tmp_path / "clang"
    clang.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n"
                     f"while [ -e {tmp_path}/asked ]; do sleep 0.1; done\n")
    clang.chmod(0o755)
    process = started(["analyze", *POCL, *HOST, "iterate", "v / 3", 1], tmp_path,
                      CLPREC_CLANG=str(clang))
    while not (tmp_path / "asked").exists():
        assert process.poll() is None
        time.sleep(0.05)
    traces = list(tmp_path.glob("*/trace"))
    process.send_signal(signal.SIGINT)
    try:
        assert process.wait(30) == -signal.SIGINT
    finally:
        (tmp_path / "asked").unlink()
    assert traces and not list(tmp_path.glob("clprec-*"))
