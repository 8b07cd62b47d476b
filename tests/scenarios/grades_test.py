"""Certain and disputed verdicts, and baselines that an earlier release judged."""

import json

import pytest
from support import FAULTY, POCL, ROOT, clprec, macro, valid

SATURATING = FAULTY + "--function convert_int_sat --type float --width 1 --effort quick".split()
WRONG_NAN = macro("convert_int_sat", "(x) (isnan(x) ? 7 : real(x))", "int real(float x)")


@pytest.mark.parametrize("call, grade, rule", [
    ("convert_int_sat nan --result -2147483648 --opencl 3.0", "disputed", "integer"),
    ("convert_int_sat nan --result -2147483648 --opencl 3.1", "certain", "integer"),
    ("convert_int_sat nan --result -2147483648", "certain", "integer"),
    ("convert_int_sat inf --result 0 --opencl 1.2", "certain", "integer"),
    ("max 0 -0 --result -0", None, "none"),
    ("min -0 0 --result 0", None, "none"),
    ("max 0 0 --result -0", "certain", "zero-sign"),
    ("fast_normalize -0 --result 0", None, "none"),
    ("half_powr -1 2 --result 1", "certain", "nan"),
    ("half_powr -1 2 --result nan", None, "none"),
    ("dot 1e-30,1 1e-30,1 --result 0", "certain", "bound"),
    ("dot 1e-30,1e-30 1e-30,1e-30 --result 0", None, "none"),
    ("cross 1e-30,1,0 1,1e-30,0 --result 0,0,5", "certain", "bound"),
    ("mix 2 2 0.5 --result 0", "certain", "bound"),
    ("mix 1e6 2e6 0.5 --result 1500100", None, "none"),
    ("ceil -0x1p-149 --ftz --result 0", "disputed", "zero-sign"),
    ("ceil -0x1p-149 --result 0", "certain", "zero-sign"),
    ("ceil 0x1p-149 --ftz --result 0", None, "flushed"),
    ("add 1 1 --mode unsafe-math --result 5", "certain", "rounding"),
    ("add 1 1 --mode relaxed --result 5", "disputed", "rounding"),
    ("add 1 1 --mode unsafe-math --result 5 --opencl 1.2", None, "gross-error"),
    ("pow 2 2 --mode unsafe-math --result 5", "certain", "bound"),
    ("pow 2 2 --mode relaxed --result 5", "disputed", "bound"),
    ("isless 1 2 --mode unsafe-math --result 0", "certain", "integer"),
    ("fma -0x1.00cp-12 0x1.fe8p-14 0x1.61p-16 --type half --result 0x1.6p-16", "disputed",
     "rounding"),
    ("fma -0x1.00cp-12 0x1.fe8p-14 0x1.61p-16 --type half --result 0x1.62p-16", "certain",
     "rounding"),
    ("mul_add -0x1.00cp-12 0x1.fe8p-14 0x1.61p-16 --type half --result 0x1.62p-16", "certain",
     "rounding"),
    ("sub 1024 0x1p-24 --type half --rounding rtz --result 1024", "disputed", "rounding"),
    ("fract -0x1p-149 --ftz --result 0,-0", "disputed", "zero-sign"),
    ("modf -0x1p-149 --ftz --result 0,-0", None, "flushed"),
    ("fract -0 --ftz --result 0,-0", "certain", "zero-sign"),
    ("sign -nan --result -0", "disputed", "zero-sign"),
    ("sign 0 --result -0", "certain", "zero-sign"),
    ("step 2 1 --result -0", "disputed", "zero-sign"),
    ("work_group_scan_exclusive_min 4,3,2,1 --result inf,4,3,2", None, "none"),
    ("work_group_scan_exclusive_min 4,3,2,1 --result 42,4,3,2", "certain", "infinity"),
    ("work_group_scan_exclusive_add 1,1,1,1 --result 0x1p-100,1,2,3", "certain", "bound"),
    ("work_group_scan_inclusive_add 1,1,1,1e30 --result 1,2,4,1e30", "certain", "bound"),
    ("erf 1 --mode unsafe-math --result 0.8", "certain", "bound"),
    ("smoothstep 0 0x1p127 0x1p126 --mode unsafe-math --result 0", "disputed", "bound"),
    ("smoothstep 0 0x1p127 0x1p126 --result 0", "certain", "bound"),
    ("smoothstep 0 2 1 --mode unsafe-math --result 0", "certain", "bound"),
    ("minmag 0x1p-140 0x1p-149 --mode unsafe-math --result 0x1p-140", "disputed", "exact"),
    ("minmag 0x1p-140 0x1p-149 --ftz --result 0x1p-140", "certain", "exact"),
    ("nan 0 --result snan", "disputed", "signalling-nan"),
    ("remquo 1 0 --result nan,3", "disputed", "integer"),
    ("length 3,4 --result 5.0001 --opencl 1.2", "disputed", "bound"),
    ("length 3,4 --result 50 --opencl 1.2", "certain", "bound"),
    ("length 3,4 --result 5.0001", "certain", "bound"),
])
def test_only_a_certain_violation_fails_unless_strict(call, grade, rule):
    lax = clprec("eval", call, "--json -", status=int(grade == "certain"))
    result = valid(lax, "eval")["results"][0]
    assert (result["grade"], result["rule"]) == (grade, rule)
    assert ("Disputed: " in lax.stderr) == (grade == "disputed")
    clprec("eval", call, "--strict", status=int(grade is not None))


def test_a_sum_of_products_can_be_infinite():
    assert valid(clprec("eval dot inf 1 --result inf --json -"), "eval")["rounded"] == "inf"


def test_an_overflow_that_is_rounded_toward_zero_has_no_error():
    done = clprec("eval vstore_half 1e10 --rounding rtz --result 65504 --json -")
    assert valid(done, "eval")["results"][0]["ulp"] == 0


def test_the_devices_version_decides_the_grade(tmp_path):
    def run(version, options="", **expected):
        faults = {**WRONG_NAN, "FAULT_VERSION": version}
        return clprec(SATURATING, options, faults=faults, **expected)

    saved = tmp_path / "run.json"
    assert "only disputed rules are broken" in run("OpenCL 3.0 x", f"--json {saved}").stdout
    device = valid(saved)["devices"][0]
    case = device["results"][0]
    assert (case["status"], case["grade"], case["violations"]) == ("pass", "disputed", 0)
    assert [(f["grade"], f["harm"], f["cts"]) for f in device["faults"]] == [
        ("disputed", "special-value", "misses")]
    strict = valid(run("OpenCL 3.0 x", "--strict --json -", status=1))["devices"][0]
    assert strict["results"][0]["status"] == "fail" and strict["faults"] == device["faults"]
    certain = valid(run("OpenCL 3.1 x", "--json -", status=1))["devices"][0]
    assert [fault["grade"] for fault in certain["faults"]] == ["certain"]

    run("OpenCL 3.0 x", f"--strict --baseline {saved}")
    clean = tmp_path / "clean.json"
    clprec(SATURATING, "--json", clean, faults={
        **macro("convert_int_sat", "(x) (isnan(x) ? 0 : real(x))", "int real(float x)"),
        "FAULT_VERSION": "OpenCL 3.0 x"})
    clprec("diff", clean, saved)
    clprec("diff", clean, saved, "--strict", status=1)
    assert "under --strict" in clprec("report", saved, "--strict").stdout


def as_first_release(path):
    """Rewrites a run as the first release would have judged its sweeps, if none of them failed."""
    run = json.loads(path.read_text())
    for name in ("rules", "strict", "opencl_layers"):
        del run[name]
    device = run["devices"][0]
    device["results"] = [c for c in device["results"] if c["mode"] != "unsafe-math"]
    for case in device["results"]:
        short = case.pop("short_significands")
        edges = case.pop("range_edges") or short
        del case["regions"]
        case.update(status="pass", witnesses=[], violations=0, findings={}, worst=None,
                    max_ulp=edges["sweep_max_ulp"] if edges else case["max_ulp"])
    path.write_text(json.dumps(run))


@pytest.mark.parametrize("function, fault, options", [
    ("rootn", macro("rootn", "(x, n) (x == 0x1.ffffdap127f && n == 1 ? INFINITY : real(x, n))",
                    "float real(float x, int n)"), "--mode default"),
    ("half_powr", macro("half_powr", "(x, y) (x < 0 ? 1 : powr(x, y))"), "--mode default"),
    ("erf", macro("erf", "(x) (x == 1 ? 0.5f : real(x))", "float real(float x)"),
     "--mode unsafe-math"),
])
def test_a_new_check_is_no_regression_from_an_older_baseline(function, fault, options, tmp_path):
    cases = [*FAULTY, *f"--function {function} --type float --width 1 --effort quick".split(),
             *options.split()]
    baseline = tmp_path / "old.json"
    clprec(cases, "--json", baseline, faults=fault, status=1)
    as_first_release(baseline)
    done = clprec(cases, "--baseline", baseline, "--fail-on bits,growth --json -", faults=fault)
    changes = valid(done)["diff"]["devices"][0]["changes"]
    assert [(c["kind"], c["fails"]) for c in changes] == [("newly-checked", False)]
    assert changes[0]["replay"].endswith(" ".join(FAULTY))


def test_an_older_baseline_still_catches_a_regression(tmp_path):
    cases = FAULTY + "--function dot --type float --width 2 --effort quick".split()
    baseline = tmp_path / "old.json"
    clprec(cases, "--json", baseline)
    as_first_release(baseline)
    clprec(cases, "--baseline", baseline)
    done = clprec(cases, "--baseline", baseline, faults=macro("dot", "(p, q) p.x * q.x"), status=1)
    assert "New failure" in done.stdout


def test_an_older_runs_false_alarms_are_no_faults(tmp_path):
    run = json.loads((ROOT / "tests/data/format-1/run.json").read_text())
    case = next(c for c in run["devices"][0]["results"] if c["status"] == "fail")
    case.update(function="max", witnesses=[{
        **case["witnesses"][0], "args": ["0x0p+0", "-0x0p+0"], "vector": ["0x0p+0", "-0x0p+0"],
        "got": "-0x0p+0", "rounded": "0x0p+0"}])
    (tmp_path / "old.json").write_text(json.dumps(run))
    done = clprec("report", tmp_path / "old.json", "--json -")
    faults = valid(done, "report")["runs"][0]["devices"][0]["faults"]
    assert [fault["functions"] for fault in faults] == [["fract"]]


def test_an_opencl_1_1_device_gets_a_plain_message():
    done = clprec(SATURATING, faults={"FAULT_VERSION": "OpenCL 1.1 old"}, status=3)
    assert "the device has OpenCL 1.1, and clprec needs 1.2 or later" in done.stdout


def test_work_groups_respect_the_limit_on_each_side():
    small = {"FAULT_ITEM_SIZE": "8"}
    clprec(FAULTY, "--function sqrt --type float --width 1,3 --effort quick --screen device",
           faults=small)
    clprec("advise x+1 --range x=1:2 --tolerance 1e-6 --samples 500", FAULTY, faults=small)


def test_a_run_records_its_layers(tmp_path):
    cases = POCL + "--function fabs --type float --width 1 --effort quick --resume".split()
    done = clprec(cases, tmp_path / "kept", "--json -", faults={"OPENCL_LAYERS": "libnone.so"})
    assert valid(done)["opencl_layers"] == "libnone.so" and "libnone.so" in done.stderr
    assert "OPENCL_LAYERS" in clprec(cases, tmp_path / "kept", status=2).stderr
