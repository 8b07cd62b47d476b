"""SPIR-V, float atomics, half and sRGB images, on Intel's CPU runtime with planted faults."""

import re
import subprocess

import pytest
from support import (FAULTY, INTEL_LIBRARY, POCL, build_reproducer, clprec, macro, needs_intel,
                     valid)

INTEL = {"FAULT_DRIVER": str(INTEL_LIBRARY)}
pytestmark = needs_intel


def edited(pattern, replacement):
    return {**INTEL, "FAULT_SPIRV": pattern, "FAULT_BY": replacement}


def results(*arguments, faults=INTEL, status=0):
    done = clprec(FAULTY, "--effort quick --json -", *arguments, faults=faults, status=status)
    return valid(done)["devices"][0]["results"]


def check_caught(tmp_path, selection, faults):
    """The case passes without the fault and fails with it, and so does its reproducer."""
    assert {result["status"] for result in results(selection)} == {"pass"}
    (result,) = results(selection, "--reproducer", tmp_path, faults=faults, status=1)
    assert result["grade"] == "certain"
    source = sorted(tmp_path.glob("*.c"))[0]
    reproduce = build_reproducer(source)
    assert (reproduce(faults), reproduce(INTEL)) == (1, 0)
    return result, source.read_text()


@pytest.mark.parametrize("function, kind, width, pattern, replacement", [
    ("fabs", "half", 3, r"OpExtInst (%\w+) %\w+ fabs", r"OpCopyObject \1"),
    ("sincos_local", "double", 8, " sincos ", " modf "),
    ("fmax_scalar", "float", 4, " fmax ", " maxmag "),
    ("cross", "float", 3, r" cross (%\w+) (%\w+)", r" cross \2 \1"),
    ("vstorea_half_rtp", "float", 3, " RTP", " RTE"),
    ("op_frem", "float", 1, "OpFRem", "OpFMod"),
    ("op_fmod", "double", 2, "OpFMod", "OpFRem"),
    ("isless", "float", 16, "OpFOrd", "OpFUnord"),
    ("unord_greater_equal", "float", 1, "OpFUnord", "OpFOrd"),
    ("convert_from_long_rtn", "float", 2, ".*FPRoundingMode.*", ""),
    ("convert_uchar_sat", "double", 1, ".*SaturatedConversion", ""),
    ("add_zero_finite", "float", 1, r"FPFastMathMode .*", "FPFastMathMode Fast"),
    ("mul_zero_nsz", "double", 4, r"FPFastMathMode .*", "FPFastMathMode Fast"),
    ("sub_group_scan_exclusive_add", "float", 4, "ExclusiveScan", "InclusiveScan"),
    ("atomic_min_local", "double", 1, "OpAtomicFMin", "OpAtomicFMax"),
    ("read_imagef_srgb8", "float", 3, " 0 1 2$", " 3 1 2"),
])
def test_a_planted_fault_in_spirv_is_caught(tmp_path, function, kind, width, pattern, replacement):
    selection = f"--mode spirv --function {function} --type {kind} --width {width}"
    _, source = check_caught(tmp_path, selection, edited(pattern, replacement))
    # The assembly in the reproducer is its module.
    assembly = source[source.index("; SPIR-V"):source.index("*/\nstatic const cl_uint module")]
    binary = subprocess.run("spirv-as --target-env spv1.0 -o - -".split(), check=True,
                            input=assembly.encode(), capture_output=True).stdout
    words = re.search(r"module\[\] = \{(.*?)\}", source, re.S)[1].replace(",", " ").split()
    assert binary == b"".join(int(word, 16).to_bytes(4, "little") for word in words)


def test_a_driver_that_fuses_under_contraction_off_is_caught():
    faults = {**INTEL, "FAULT_SPIRV": r"(%\w+) = OpFMul (%\w+) (%\w+) (%\w+)", "FAULT_BY":
              r"%x = OpCopyObject \2 \3\n%y = OpCopyObject \2 \4\n\1 = OpFMul \2 \3 \4/;"
              r"s/OpFAdd (%\w+) %\w+ (%\w+)/OpExtInst \1 %1 fma %x %y \2"}
    on, off = results("--mode spirv --function mul_add,mul_add_off --type float --width 1",
                      faults=faults, status=1)
    assert (on["status"], on["contraction"]) == ("pass", "fused")
    assert {witness["rule"] for witness in off["witnesses"]} == {"contracted"}


PLAIN_ADD = ("(p, v, o, s) ({ const __typeof__(v) w = v; volatile global __typeof__(+w)* q = "
             "(volatile global __typeof__(+w)*)(p); const __typeof__(v) old = *q; %s; old; })")
READ = "float4 real(read_only image2d_t i, int2 p)"


@pytest.mark.parametrize("function, kind, faults", [
    ("atomic_add_global", "float",
     macro("atomic_fetch_add_explicit", PLAIN_ADD % "*q = isnormal(old + w) ? old + w : 0")),
    ("atomic_add_global", "half",
     macro("atomic_fetch_add_explicit", PLAIN_ADD % "*q = old == 0 && w == 0 ? 0 : old + w")),
    ("atomic_max_global", "double",
     macro("atomic_fetch_max_explicit", PLAIN_ADD % "*q = old > w ? old : w")),
    ("read_imagef_float", "float", macro(
        "read_imagef", "(i, p) convert_float4(convert_half4(real(i, p)))",
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + READ)),
    ("write_imagef_float", "float", macro(
        "write_imagef", "(i, p, x) real(i, p, clamp(x, 0.0f, 1.0f))",
        "void real(write_only image2d_t i, int2 p, float4 x)")),
    ("read_imagef_srgb8", "float", macro("read_imagef", "(i, p) (real(i, p) * 1.01f)", READ)),
    ("read_imagef_srgb8_alpha", "float",
     macro("read_imagef", "(i, p) pow(real(i, p), 2.2f)", READ)),
    ("read_imageh_snorm8", "half",
     macro("read_imageh", "(i, p) fabs(convert_half4(read_imagef(i, p)))")),
    ("read_imageh_unorm8", "half", macro("read_imageh", "(i, p) ({ float4 v = read_imagef(i, p); "
                                         "convert_half4(v == 1 ? v : v * 0.995f); })")),
    ("write_imageh_unorm8", "half",
     macro("write_imageh", "(i, p, x) write_imagef(i, p, floor(convert_float4(x) * 255) / 255)")),
    ("write_imageh_half", "half",
     macro("write_imageh", "(i, p, x) write_imagef(i, p, convert_float4(x) + 0)")),
    ("write_imageh_unorm16", "half",
     macro("write_imageh", "(i, p, x) write_imagef(i, p, convert_float4(x) * 0.99f)")),
])
def test_a_planted_fault_in_an_atomic_or_an_image_is_caught(tmp_path, function, kind, faults):
    check_caught(tmp_path, f"--function {function} --type {kind}", {**INTEL, **faults})


def test_an_add_that_is_not_atomic_fails_only_under_contention():
    faults = {**INTEL, **macro("atomic_fetch_add_explicit", PLAIN_ADD % "*q = old + w")}
    alone, contended = results("--function atomic_add_global* --type float", faults=faults,
                               status=1)
    assert (alone["status"], contended["status"]) == ("pass", "fail")


def test_a_difference_from_opencl_c_is_shown_and_cited(tmp_path):
    faults = edited(r"OpExtInst (%\w+) %\w+ fabs", r"OpCopyObject \1")
    shown = clprec(FAULTY, "--effort quick --mode spirv --function fabs,ceil --type float",
                   "--width 1 --json run.json --csv run.csv --markdown run.md", faults=faults,
                   status=1, cwd=tmp_path).stdout
    ceil, fabs = valid(tmp_path / "run.json")["devices"][0]["results"]
    assert ceil["opencl_c"]["differences"] == 0 < ceil["opencl_c"]["inputs"]
    assert fabs["opencl_c"]["spirv"] == "-" + fabs["opencl_c"]["opencl_c"]
    assert "SPIR-V and OpenCL C differ in 1 of 2 cases" in shown
    for text in shown, (tmp_path / "run.csv").read_text(), (tmp_path / "run.md").read_text():
        assert re.search(r"SPIR\\?-V Environment 6\\?\.6", text)
    replay = fabs["witnesses"][0]["replay"].split()[1:]
    clprec(replay, FAULTY, faults=faults, status=1)
    clprec(replay, FAULTY, faults=INTEL)


def test_a_crash_of_opencl_c_costs_spirv_no_verdict():
    faults = {**INTEL, "FAULT_STAGE": "build", "FAULT_ACTION": "crash", "FAULT_MATCH": "test_fabs"}
    ceil, fabs = results("--mode spirv --function fabs,ceil --type float --width 1", faults=faults)
    assert (fabs["status"], fabs["opencl_c"], ceil["opencl_c"]["differences"]) == ("pass", None, 0)


def test_a_device_without_spirv_skips_with_the_reason():
    done = clprec(POCL, "--mode default,spirv --function add --type float --width 1 --json -")
    device = valid(done)["devices"][0]
    assert device["results"][1]["reason"] == (
        "" if device["spirv_version"] else "the device takes no SPIR-V")
    assert "only in --mode spirv" in clprec(POCL, "--function op_frem", status=2).stderr


def test_the_gate_holds_spirv_to_its_known_failures(tmp_path):
    run = [FAULTY, "--effort quick --mode spirv --function op_frem,op_fmod --type float --width 1"]
    one, both = edited("OpFRem", "OpFMod"), edited("OpFRem", "OpFMod/;t;s/OpFMod/OpFRem")
    clprec(*run, "--write-known known.txt --json base.json", faults=one, status=1, cwd=tmp_path)
    for gate in "--known known.txt", "--baseline base.json":
        clprec(*run, gate, faults=one, cwd=tmp_path)
        clprec(*run, gate, faults=both, status=1, cwd=tmp_path)


def test_fuzz_finds_a_planted_fault_in_spirv(tmp_path):
    campaign = ["fuzz", FAULTY, "--mode spirv --first 600 --programs 64"]
    faults = edited(" fmax_common ", " fmin_common ")
    clprec(*campaign, "--write-known known.txt", faults=INTEL, status=(0, 1), cwd=tmp_path)
    clprec(*campaign, "--known known.txt", faults=INTEL, cwd=tmp_path)
    clprec(*campaign, "--known known.txt --json found.json --reproducer .", faults=faults, status=1,
           cwd=tmp_path)
    findings = valid(tmp_path / "found.json")["devices"][0]["findings"]
    number, finding = next((n, f) for n, f in enumerate(findings, 1) if f["operations"] == ["max"])
    assert finding["causes"][0].startswith("spirv:") and "fmax_common" in finding["source"]
    assert "--mode spirv" in finding["replay"]
    reproduce = build_reproducer(next(tmp_path.glob(f"*-fuzz-{number}.c")))
    assert (reproduce(faults), reproduce(INTEL)) == (1, 0)
