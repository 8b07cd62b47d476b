"""A run that is killed, meets a full disk or is sharded ends with the results of a plain run."""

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
from support import BUILD, CLPREC, FAULTY, POCL, clprec, without_timings, valid

CASES = FAULTY + ("--function ceil,floor,rint,trunc,fabs,sqrt,rsqrt,exp,exp2,log,log2,tanpi,fract,"
                  "fmin,fdim,modf,cbrt,add,div,max --width 1,4 --seed 3").split()
# So that a run cannot finish before it is killed, however fast the machine: `max` is its last job.
# It shares a kernel, in which 65 chooses scalar double.
HANG_AT_THE_END = {"FAULT_STAGE": "launch", "FAULT_ACTION": "hang", "FAULT_MATCH": "test_max_float",
                   "FAULT_WIDTH": "65"}
FEW = "--function ceil,floor --type float --width 1 --effort quick"


@pytest.fixture(scope="module", autouse=True)
def wrong_tanpi():
    """Gives every run of CASES failures, whose witnesses must survive too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FAULT_PRELUDE", "#undef tanpi\n#define tanpi(x) (x)")
        yield


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "run.json"
    clprec(CASES, "--json", path, status=1)
    assert list(path.parent.iterdir()) == [path]
    return path


def judged(resume_file):
    """The cases that a resume file holds in whole lines."""
    lines = resume_file.read_text().split("\n")[1:-1] if resume_file.exists() else []
    return [r for line in lines for r in json.loads(line)["results"] if r["status"] != "skip"]


def start(arguments, environment):
    return subprocess.Popen([CLPREC, *map(str, arguments)], stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True, start_new_session=True,
                            env={**os.environ, **environment})


def wait_for(process, condition):
    while not condition():
        assert process.poll() is None
        time.sleep(0.001)


def test_a_run_killed_at_ten_random_moments_equals_the_plain_run(plain, tmp_path):
    out, resume_file = tmp_path / "run.json", tmp_path / "state"
    out.write_text("the last good file")
    arguments = [*CASES, "--workers", 1, "--resume", resume_file, "--json", out]
    moments = random.Random(5)
    for attempt in range(10):
        before = judged(resume_file)
        hanging = tmp_path / f"hanging-{attempt}"
        process = start(arguments, {**HANG_AT_THE_END, "FAULT_ONCE": str(hanging)})
        if moments.random() < 0.7:
            wait_for(process, lambda: len(judged(resume_file)) > len(before) or hanging.exists())
        time.sleep(moments.uniform(0, 0.01))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        assert judged(resume_file)[:len(before)] == before
        assert out.read_text() == "the last good file"
    kept = judged(resume_file)
    with open(resume_file, "a") as file:
        file.write('{"device":0,"results":[{"func')
    assert "unfinished" in clprec("report", resume_file).stdout
    assert "resuming after" in clprec(arguments, status=1).stderr
    assert without_timings(out) == without_timings(plain)
    # The kept cases have their old timings, so none of them ran again.
    assert kept and all(case in valid(out)["devices"][0]["results"] for case in kept)


def test_ctrl_c_says_how_to_go_on_though_no_file_was_named(plain, tmp_path):
    process = start([*CASES, "--workers", 1], {**HANG_AT_THE_END, "TMPDIR": str(tmp_path)})
    wait_for(process, lambda: any(len(judged(path)) > 2 for path in tmp_path.glob("*.resume")))
    os.killpg(process.pid, signal.SIGINT)
    advice = shlex.split(process.communicate()[1].splitlines()[-1])[-2:]
    assert process.returncode == -signal.SIGINT
    assert "resuming after" in clprec(CASES, advice, "--json", tmp_path / "run.json",
                                      status=1).stderr
    assert without_timings(tmp_path / "run.json") == without_timings(plain)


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
    # Only the parent is limited, since PoCL writes files too. Launches wait for the limit.
    meeting = tmp_path / "meeting"
    meeting.mkdir()
    process = start([*CASES, "--workers", 1, "--json", out],
                    {"TMPDIR": str(tmp_path), "FAULT_MEET": str(meeting)})
    wait_for(process, lambda: any(meeting.iterdir()))
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (plain.stat().st_size // 2,) * 2)
    (meeting / "limited").touch()
    errors = process.communicate()[1]
    assert process.returncode == 2 and "File too large" in errors and "--resume" in errors
    assert out.read_text() == "the last good file"
    assert len(judged(tmp_path / "run.json.resume")) > 10
    clprec(CASES, "--resume", out.with_suffix(".json.resume"), "--json", out, status=1)
    assert without_timings(out) == without_timings(plain)

    resume_file = tmp_path / "state"
    refusal = clprec(POCL, FEW, "--json /dev/full --resume", resume_file, status=2).stderr
    assert "No space" in refusal
    assert len(judged(resume_file)) == 2


def test_resume_refuses_other_options_drivers_and_files(tmp_path):
    resume_file, inputs = tmp_path / "state", tmp_path / "inputs.txt"
    driver = shutil.copy(BUILD / "tests/libfaulty_driver.so", tmp_path)
    inputs.write_text("1.5\n")
    same = ["--icd", driver, *FEW.split(), "--inputs", inputs, "--resume", resume_file]
    clprec(same)
    before = resume_file.read_bytes()

    def refusal(more="", faults=None):
        return clprec(same, more, status=2, faults=faults).stderr

    assert "--seed is 0, not 1" in refusal("--seed 1")
    assert "another --function" in refusal("--function rint")
    assert "another --screen" in refusal("--screen off")
    assert "another --shard" in refusal("--shard 1/2")
    assert "environment variable" in refusal(faults={"POCL_DEVICES": "basic"})
    with open(driver, "ab") as file:
        file.write(b"rebuilt")
    assert "another build of the driver" in refusal()
    inputs.write_text("2.5\n")
    assert "another --inputs" in refusal()
    assert resume_file.read_bytes() == before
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
    clprec("merge", parts, "--json", out, status=1)
    assert without_timings(out) == without_timings(plain)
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
    shards = [clprec(POCL, FEW, f"--shard {i}/3 --json", tmp_path / f"{i}.json") for i in (1, 2, 3)]
    assert sum("has no case" in " ".join(shard.stdout.split()) for shard in shards) == 1
    assert len(valid(clprec("merge", list(tmp_path.iterdir()), "--json -"))
               ["devices"][0]["results"]) == 2
    for shard in ("0/3", "4/3", "1", "a/b"):
        assert "I from 1" in clprec("--shard", shard, status=2).stderr
