"""clprec profile."""

from support import FAULTY, POCL, clprec


def test_the_last_line_says_how_far_the_probes_go():
    last = clprec("profile", POCL).stdout.splitlines()[-1]
    assert last.startswith("No probe contradicts a claim") and "sample" in last


def test_a_device_that_cannot_be_measured_leaves_the_profile_incomplete():
    done = clprec("profile", POCL, FAULTY, status=3, faults={"FAULT_VERSION": "OpenCL 1.1 old"})
    assert done.stdout.splitlines()[-1].startswith("INCOMPLETE")
