"""Kills, full disks and shards leave the results of a plain run."""

import json
import os
import random
import resource
import shlex
import shutil
import signal
import subprocess
import time

import pytest
from support import BUILD, CLPREC, FAULTY, POCL, clprec, lasting, valid

CASES = POCL + ("--function ceil,floor,rint,trunc,fabs,sqrt,rsqrt,exp,exp2,log,log2,tanpi,fract,"
                "fmin,fdim,modf,cbrt,add,div,max --width 1,4 --seed 3").split()
FEW = "--function ceil,floor --type float --width 1 --effort quick"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "run.json"
    clprec(CASES, "--json", path, status=(0, 1))
    assert list(path.parent.iterdir()) == [path]
    return path


def judged(journal):
    """The cases that a resume file holds in whole lines."""
    lines = journal.read_text().split("\n")[1:-1] if journal.exists() else []
    return [r for line in lines for r in json.loads(line)["results"] if r["status"] != "skip"]


def start(arguments, **options):
    return subprocess.Popen([CLPREC, *map(str, arguments)], stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True, start_new_session=True, **options)


def wait_for(process, condition):
    while not condition():
        assert process.poll() is None
        time.sleep(0.001)


def test_a_run_killed_at_ten_random_moments_equals_the_plain_run(plain, tmp_path):
    out, journal = tmp_path / "run.json", tmp_path / "state"
    out.write_text("the last good file")
    arguments = [*CASES, "--workers", 1, "--resume", journal, "--json", out]
    moments = random.Random(5)
    for _ in range(10):
        before = judged(journal)
        process = start(arguments)
        if moments.random() < 0.7:
            wait_for(process, lambda: len(judged(journal)) > len(before))
        time.sleep(moments.uniform(0, 0.01))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        assert judged(journal)[:len(before)] == before
        assert out.read_text() == "the last good file"
    kept = judged(journal)
    with open(journal, "a") as file:
        file.write('{"device":0,"results":[{"func')
    assert "unfinished" in clprec("report", journal).stdout
    assert "resuming after" in clprec(arguments, status=(0, 1)).stderr
    assert lasting(out) == lasting(plain)
    # With the same timings, so none of them ran again.
    assert kept and all(case in valid(out)["devices"][0]["results"] for case in kept)


def test_ctrl_c_says_how_to_go_on_though_no_file_was_named(plain, tmp_path):
    process = start([*CASES, "--workers", 1], env={**os.environ, "TMPDIR": str(tmp_path)})
    wait_for(process, lambda: any(len(judged(path)) > 2 for path in tmp_path.glob("*.resume")))
    os.killpg(process.pid, signal.SIGINT)
    advice = shlex.split(process.communicate()[1].splitlines()[-1])[-2:]
    assert process.returncode == -signal.SIGINT
    assert "resuming after" in clprec(CASES, advice, "--json", tmp_path / "run.json",
                                      status=(0, 1)).stderr
    assert lasting(tmp_path / "run.json") == lasting(plain)


def test_a_new_run_sets_an_unfinished_one_aside(tmp_path):
    out = tmp_path / "run.json"
    clprec(POCL, FEW, "--resume", tmp_path / "run.json.resume")
    clprec(POCL, FEW, "--resume", out)
    assert "run.json.resume.1" in clprec(POCL, FEW, "--json", out).stderr
    assert len(judged(tmp_path / "run.json.resume.1")) == 2
    assert "resuming after 2" in clprec(POCL, FEW, "--resume", out, "--json", out).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.json", "run.json.resume.1"]


def test_a_full_disk_keeps_the_old_file_and_the_finished_cases(plain, tmp_path):
    out = tmp_path / "run.json"
    out.write_text("the last good file")
    # Only the parent is limited, since PoCL writes files too.
    process = start([*CASES, "--workers", 1, "--json", out],
                    env={**os.environ, "TMPDIR": str(tmp_path)})
    wait_for(process, (tmp_path / "run.json.resume").exists)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (plain.stat().st_size // 2,) * 2)
    errors = process.communicate()[1]
    assert process.returncode == 2 and "File too large" in errors and "--resume" in errors
    assert out.read_text() == "the last good file"
    assert len(judged(tmp_path / "run.json.resume")) > 10
    clprec(CASES, "--resume", out.with_suffix(".json.resume"), "--json", out, status=(0, 1))
    assert lasting(out) == lasting(plain)

    journal = tmp_path / "state"
    assert "No space" in clprec(POCL, FEW, "--json /dev/full --resume", journal, status=2).stderr
    assert len(judged(journal)) == 2


def test_resume_refuses_other_options_drivers_and_files(tmp_path):
    journal, inputs = tmp_path / "state", tmp_path / "inputs.txt"
    driver = shutil.copy(BUILD / "tests/libfaulty_driver.so", tmp_path)
    inputs.write_text("1.5\n")
    same = ["--icd", driver, *FEW.split(), "--inputs", inputs, "--resume", journal]
    clprec(same)
    before = journal.read_bytes()

    def refusal(more="", faults=None):
        return clprec(same, more, status=2, faults=faults).stderr

    assert "--seed is 0, not 1" in refusal("--seed 1")
    assert "another --function" in refusal("--function rint")
    assert "another --screen" in refusal("--screen off")
    assert "another --shard" in refusal("--shard 1/2")
    assert "its device or driver is" in refusal(faults={"POCL_DEVICES": "basic"})
    with open(driver, "ab") as file:
        file.write(b"rebuilt")
    assert "another build of the driver" in refusal()
    inputs.write_text("2.5\n")
    assert "another --inputs" in refusal()
    assert journal.read_bytes() == before
    assert "not the JSON" in clprec(POCL, FEW, "--resume", inputs, status=2).stderr
    assert inputs.read_text() == "2.5\n"


def test_a_case_that_ended_in_an_error_runs_again(tmp_path):
    crash = {"FAULT_STAGE": "launch", "FAULT_ACTION": "crash", "FAULT_MATCH": "floor"}
    clprec(FAULTY, FEW, "--resume", tmp_path / "state", faults=crash, status=3)
    assert "resuming after 1" in clprec(FAULTY, FEW, "--resume", tmp_path / "state").stderr


def test_four_shards_under_gnu_parallel_equal_the_plain_run(plain, tmp_path):
    subprocess.run(["parallel", "-j2", "--quote", CLPREC, *CASES, "--shard", "{}/4", "--json",
                    "part-{}.json", ":::", "1", "2", "3", "4"], cwd=tmp_path, capture_output=True,
                   env={**os.environ, "PARALLEL_HOME": str(tmp_path)})
    parts = [tmp_path / f"part-{i}.json" for i in (3, 1, 4, 2)]
    assert all(len(valid(part)["devices"][0]["results"]) == 30 for part in parts)
    out = tmp_path / "run.json"
    clprec("merge", parts, "--json", out, status=(0, 1))
    assert lasting(out) == lasting(plain)
    clprec("merge", parts, "--baseline", plain, "--fail-on bits")
    compared = [tmp_path / f"compared-{i}.json" for i in range(3)]
    for path, shard in zip(compared, ["1/1", "1/2", "2/2"]):
        clprec(CASES, "--baseline", plain, "--shard", shard, "--json", path)
    assert valid(clprec("merge", compared[1:], "--json -"))["diff"] == valid(compared[0])["diff"]

    refusal = clprec("merge", parts[1:], parts[1], status=2).stderr
    assert "shard 3/4 is missing" in refusal and "shard 1/4 is repeated" in refusal
    assert "both" in clprec("merge", parts, "--json", parts[0], status=2).stderr
    parts[0].write_text(parts[0].read_text().replace('"seed": 3', '"seed": 4'))
    assert "--seed is" in clprec("merge", parts, status=2).stderr


def test_a_shard_with_nothing_to_do_succeeds(tmp_path):
    for i in (1, 2, 3):
        clprec(POCL, FEW, f"--shard {i}/3 --json", tmp_path / f"{i}.json")
    assert len(valid(clprec("merge", list(tmp_path.iterdir()), "--json -"))
               ["devices"][0]["results"]) == 2
    for shard in ("0/3", "4/3", "1", "a/b"):
        assert "I from 1" in clprec("--shard", shard, status=2).stderr
