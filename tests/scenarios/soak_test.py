"""clprec soak."""

import re

import pytest
from support import FAULTY, POCL, clprec, valid


def soak(status, faults=None, driver=FAULTY):
    return valid(clprec("soak --seconds 0.3 --memory 8M --json -", driver, status=status,
                        faults=faults), "soak")["devices"]


def test_a_sound_device_passes_the_soak_and_agrees_with_an_identical_device():
    first, second = soak(0, driver=POCL + FAULTY)
    assert (first["tested_bytes"], second["twin"]) == (8 << 20, 0) and first["passes"] >= 2


def test_the_soak_takes_no_more_memory_than_there_is_and_little_of_the_hosts():
    assert "has only" in clprec("soak --memory 100000G", POCL, status=2).stderr
    done = clprec("soak --seconds 0.01 --json -", FAULTY, faults={"FAULT_GPU": "1"})
    assert valid(done, "soak")["devices"][0]["tested_bytes"] <= 256 << 20


def test_the_soak_finds_one_flipped_bit_of_memory(tmp_path):
    [device] = soak(1, {"FAULT_STAGE": "launch", "FAULT_MATCH": "check_pattern",
                        "FAULT_BYTE": "5000002", "FAULT_FLIP": "3",
                        "FAULT_ONCE": str(tmp_path / "once")})
    assert [(f["test"], f["position"], f["bits"]) for f in device["faults"]] == [
        ("memory", 5000000, [19])]


def test_the_soak_finds_one_flipped_bit_of_arithmetic(tmp_path):
    [device] = soak(1, {"FAULT_STAGE": "launch", "FAULT_MATCH": "calculate", "FAULT_BYTE": "2004",
                        "FAULT_FLIP": "5", "FAULT_ONCE": str(tmp_path / "once")})
    assert [(f["test"], f["place"], f["bits"]) for f in device["faults"]] == [
        ("repeat", "float results of work-item 100", [5])]


def test_the_soak_finds_a_bit_that_is_always_wrong():
    wrong = {"FAULT_REPLACE": "(float)a * (float)b",
             "FAULT_BY": "(float)a * (float)(b ^ (item == 9))"}
    assert soak(1, wrong)[0]["faults"][0]["test"] == "identity"
    wrong = {"FAULT_REPLACE": "^= sums[i];", "FAULT_BY": "^= sums[i] ^ (item == 9 && i == 3) << 4;"}
    _, second = soak(1, wrong, POCL + FAULTY)
    assert [(f["test"], f["position"], f["bits"]) for f in second["faults"]] == [("twin", 9, [4])]


@pytest.mark.parametrize("kernel", ["check_pattern", "calculate"])
def test_a_device_that_skips_a_kernel_does_not_pass(kernel):
    [device] = soak(3, {"FAULT_STAGE": "launch", "FAULT_MATCH": kernel, "FAULT_ACTION": "skip"})
    assert "without running a kernel" in device["problem"]


def test_a_pass_says_how_little_was_tested():
    last = clprec("soak --seconds 1e-6 --memory 1M", POCL).stdout.splitlines()[-1]
    share = re.fullmatch(r"PASS: no bit was wrong in .* of testing, on (.*)% of the device's "
                         "memory, with only 1 of the 4 patterns", last)
    assert 0 < float(share[1]) < 1
