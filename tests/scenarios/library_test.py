"""--impl with a pattern, build options, what --resume checks, and git bisect."""

import platform
import subprocess

import pytest
from support import CLPREC, FAULTY, POCL, build_reproducer, clprec, valid

LIBRARY = """
#define OVERLOAD __attribute__((overloadable))
typedef float real;
OVERLOAD real my_fabs(real x) { return fabs(x); }
OVERLOAD float4 my_fabs(const float4 x) { return x; }
OVERLOAD float2 my_fmax(float2 x, float y) { return fmax(x, y); }
OVERLOAD float my_frexp(float x, global int* e) { return frexp(x, e); }
double my_floor_f64(double x) { return floor(x); }
float my_ceilf(float x) { return ceil(x); }
float my_helper(float x) { return x; }
float my_exp(int x) { return x; }
float my_log(float x);
"""
QUICK = "--effort quick --json -"


def cases_of(run):
    return {(r["function"], r["type"], r["width"]): r for r in run["devices"][0]["results"]}


def test_a_pattern_finds_each_function_type_and_width(tmp_path):
    (tmp_path / "lib.cl").write_text(LIBRARY)
    done = clprec(POCL, QUICK, "--impl lib.cl:my_* --reproducer bugs", cwd=tmp_path, status=1)
    run = valid(done)
    cases = cases_of(run)
    assert {key: case["status"] for key, case in cases.items()} == {
        ("fabs", "float", 1): "pass", ("fabs", "float", 4): "fail", ("ceil", "float", 1): "pass",
        ("floor", "double", 1): "pass", ("fmax_scalar", "float", 2): "pass",
        ("frexp_global", "float", 1): "pass"}
    assert [f["name"] for f in run["library"]["unmatched"]] == ["my_exp", "my_helper"]
    assert "my_helper float(float)" in done.stderr and "my_floor_f64" in done.stderr
    scalar = cases["fabs", "float", 1]
    assert scalar["cost"]["kernel_ns"] > 0 and scalar["builtin"]["kernel_ns"] > 0
    replay = cases["fabs", "float", 4]["witnesses"][0]["replay"].removeprefix("clprec")
    clprec(replay, POCL, cwd=tmp_path, status=1)
    assert build_reproducer(next((tmp_path / "bugs").glob("*.c")))({}) == 1
    assert "stands for log" in clprec(POCL, "--impl lib.cl:my_* --function log,fabs", cwd=tmp_path,
                                      status=2).stderr


def test_a_driver_that_ignores_a_definition_passes_nothing(tmp_path):
    (tmp_path / "lib.cl").write_text("__attribute__((overloadable)) float fabs(float x) "
                                     "{ return x; }")
    clprec(FAULTY, QUICK, "--impl lib.cl:*", cwd=tmp_path, status=1)
    # Only a definition has the word float among its arguments, so only that is renamed.
    ignores = {"FAULT_PRELUDE": "#undef fabs\n#define SECOND(a, b, ...) b\n"
                                "#define PICK(...) SECOND(__VA_ARGS__)\n"
                                "#define WITH_float , unused,\n"
                                "#define fabs(x) PICK(WITH_##x, _cl_fabs,)(x)"}
    done = clprec(FAULTY, QUICK, "--impl lib.cl:*", cwd=tmp_path, status=2, faults=ignores)
    assert "calls its own built-in in place of your fabs" in done.stderr


def test_without_clang_only_a_pattern_is_refused(tmp_path):
    (tmp_path / "lib.cl").write_text(LIBRARY)
    options = {"cwd": tmp_path, "faults": {"CLPREC_CLANG": str(tmp_path / "none")}}
    assert "install" in clprec(POCL, "--impl lib.cl:my_*", status=2, **options).stderr
    clprec(POCL, QUICK, "--impl lib.cl:my_ceilf --function ceil --type float", **options)


def test_build_options_reach_the_built_ins_and_are_recorded():
    swapped = {"FAULT_PRELUDE": "#ifdef SWAP\n#undef floor\n#define floor ceil\n#endif"}
    floor = (FAULTY, QUICK, "--function floor --type float --width 1")
    clprec(*floor, faults=swapped)
    run = valid(clprec(*floor, "-D SWAP --options=-cl-std=CL1.2", faults=swapped, status=1))
    assert run["options"] == "-D SWAP -cl-std=CL1.2"
    assert "--options '-D SWAP" in run["devices"][0]["results"][0]["witnesses"][0]["replay"]
    assert "nothing compiles" in clprec(*floor, "--options=-cl-none", status=2).stderr


@pytest.mark.parametrize("call, options, plain, with_options", [
    ("mul 0x1p-140 1 --result 0", "-cl-denorms-are-zero", 1, 0),
    ("div 1 3 --result 0x1.555554p-2", "-cl-fp32-correctly-rounded-divide-sqrt", 0, 1),
    ("sin -0 --result 0", "-cl-no-signed-zeros", 1, 0),
    ("recip -0 --result inf", "-cl-no-signed-zeros", 1, 0),
    ("sin 1 --result 0.8414", "-cl-no-signed-zeros", 1, 1),
    ("exp inf --result 0", "-cl-finite-math-only", 1, 0),
    ("sin 1 --result 0.8414", "-cl-fast-relaxed-math -cl-std=CL2.0", 1, 0),
    ("sin 1 --result 0.8", "-cl-fast-relaxed-math -cl-std=CL2.0", 1, 1),
    ("sin 1 --result 0.8", "-cl-fast-relaxed-math", 1, 0),
    ("sin 1 --result 0.8 --mode relaxed", "-cl-std=CL1.2", 1, 0),
    ("sin 1 --result 0.8414", "-D X=-cl-fast-relaxed-math -cl-nv-verbose", 1, 1),
])
def test_an_option_that_changes_the_rules_changes_the_verdict(call, options, plain, with_options):
    clprec("eval", call, status=plain)
    clprec("eval", call, ["--options", options], status=with_options)


@pytest.mark.parametrize("screen", ["host", "device", "off"])
def test_a_sweep_follows_the_options_with_any_screen(screen):
    unsigned = {"FAULT_PRELUDE": "#undef tan\n#define tan(x) (sin(x) / cos(x) + 0.0f)"}
    sweep = (FAULTY, QUICK, "--function tan --type float --width 1 --screen", screen)
    run = valid(clprec(*sweep, faults=unsigned, status=1))
    assert run["devices"][0]["results"][0]["witnesses"][0]["rule"] == "zero-sign"
    clprec(*sweep, "--options=-cl-no-signed-zeros", faults=unsigned)


@pytest.mark.parametrize("include", ['#include "body.h"', "#include <body.h>",
                                     "#define NAME(n) <n.h>\n#include NAME(body)"])
def test_resume_notices_a_changed_header(tmp_path, include):
    (tmp_path / "inc").mkdir()
    (tmp_path / "lib.cl").write_text(f"{include}\nfloat f(float x) {{ return BODY; }}\n")
    (tmp_path / "inc/body.h").write_text('#include "deep.h"\n')
    (tmp_path / "inc/deep.h").write_text("#define BODY fabs(x)\n")
    run = (POCL, "--effort quick --function fabs --type float --impl lib.cl:f -I inc --resume r")
    clprec(*run, cwd=tmp_path)
    assert "resuming after 1" in clprec(*run, cwd=tmp_path).stderr
    assert "-D, -I or --options" in clprec(*run, "-D X", cwd=tmp_path, status=2).stderr
    assert "environment" in clprec(*run, cwd=tmp_path, status=2,
                                   faults={"POCL_EXTRA_BUILD_FLAGS": "-DX"}).stderr
    (tmp_path / "inc/deep.h").write_text("#define BODY x\n")
    assert "includes" in clprec(*run, cwd=tmp_path, status=2).stderr


def test_resume_keeps_nothing_if_a_header_cannot_be_found(tmp_path):
    (tmp_path / "lib.cl").write_text('#define NAME "body.h"\n#include NAME\n')
    run = (POCL, "--effort quick --function fabs --type float --impl lib.cl:f --resume r")
    for body, status in (("fabs(x)", 0), ("x", 1)):
        (tmp_path / "body.h").write_text(f"float f(float x) {{ return {body}; }}\n")
        clprec(*run, cwd=tmp_path, status=status, faults={"CLPREC_CLANG": str(tmp_path / "none")})


def test_what_could_not_be_tested_is_125_only_under_bisect(tmp_path):
    cases = "--function fabs --type float --width 1 --effort quick"
    clprec(POCL, cases, "--bisect --json good.json", cwd=tmp_path)
    (tmp_path / "broken.so").write_text("no library")
    for words, usual in (("--icd ./broken.so --baseline good.json", 1), ("--icd ./broken.so", 3),
                         ("--icd libpocl.so.2 --expect-driver other", 2),
                         ("--icd libpocl.so.2 --impl gone.cl:f", 2)):
        clprec(cases, words, cwd=tmp_path, status=usual)
        clprec(cases, words, "--bisect", cwd=tmp_path, status=125)
    clprec("eval fabs 1 --icd ./broken.so --bisect", cwd=tmp_path, status=125)
    clprec("--function fbas --bisect", status=2)


def test_git_bisect_finds_the_regression_past_a_commit_that_does_not_compile(tmp_path):
    def git(*words):
        return subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@test.invalid",
                               *words], cwd=tmp_path, check=True, capture_output=True,
                              text=True).stdout

    git("init")
    good, bad = "x < 0 || x == 0 ? 0 - x : x", "x < 0 ? -x : x"
    for number, body in enumerate([good] * 3 + ["oops("] + [good] * 2 + [bad] * 2):
        (tmp_path / "lib.cl").write_text(
            f"// {number}\nfloat my_fabs(float x) {{ return {body}; }}\n")
        git("add", "lib.cl")
        git("commit", "-m", f"version {number}")
    git("bisect", "start", "HEAD", "HEAD~7")
    git("bisect", "run", CLPREC, *POCL, "--bisect", "--impl", "lib.cl:my_*", "--effort", "quick")
    log = git("bisect", "log").splitlines()
    assert log[-1].startswith("# first bad commit") and log[-1].endswith("version 6")
    assert any(line.startswith("# skip") and line.endswith("version 3") for line in log)


@pytest.mark.parametrize("condition", [
    "__OPENCL_VERSION__ >= 120", "VERSION >= 120", "!defined(cl_khr_fp16)", "__IMAGE_SUPPORT__",
    "!HAS(fp16)", "__has_builtin(__builtin_fabsf) && !__has_builtin(__builtin_none)"])
def test_a_library_is_read_with_the_devices_own_macros(tmp_path, condition):
    (tmp_path / "lib.cl").write_text(
        "#define HAS(name) cl_khr_##name\n"
        f"#define VERSION __OPENCL_VERSION__\nfloat my_fabs(float x) {{ return fabs(x); }}\n"
        f"#if {condition}\nfloat my_rint(float x) {{ return x; }}\n"
        "#else\nfloat my_ceil(float x) { return x; }\n#endif\n")
    run = valid(clprec(FAULTY, QUICK, "--impl lib.cl:my_*", cwd=tmp_path, status=1))
    assert {key[0]: case["status"] for key, case in cases_of(run).items()} == {
        "fabs": "pass", "rint": "fail"}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the built-in is one of x86")
def test_a_library_is_read_with_the_built_ins_of_the_devices_compiler(tmp_path):
    (tmp_path / "lib.cl").write_text(
        "float my_fabs(float x) { return fabs(x); }\n#if __has_builtin(__builtin_ia32_rcpps)\n"
        "float my_ceil(float x) { return 7; }\n#endif\n")
    run = valid(clprec(POCL, QUICK, "--impl lib.cl:my_*", cwd=tmp_path, status=1))
    assert [key[0] for key, case in cases_of(run).items() if case["status"] == "fail"] == ["ceil"]


def test_a_baseline_notices_a_function_that_has_left_the_library(tmp_path):
    floor = "float my_floor(float x) { return floor(x); }\n"
    library = (POCL, "--effort quick --impl lib.cl:my_*")
    (tmp_path / "lib.cl").write_text(floor + floor.replace("floor", "ceil"))
    clprec(*library, "--json old.json", cwd=tmp_path)
    (tmp_path / "lib.cl").write_text(floor)
    assert "ceil" in clprec(*library, "--baseline old.json", cwd=tmp_path, status=1).stdout
    clprec(*library, "--baseline old.json --function floor", cwd=tmp_path)


def test_a_disputed_function_is_not_shown_as_passing(tmp_path):
    (tmp_path / "lib.cl").write_text("float my_floor(float x) { return 7; }\n")
    text = clprec(POCL, "--effort quick --impl lib.cl:my_* --mode relaxed", cwd=tmp_path).stdout
    assert "disputed" in next(line for line in text.splitlines() if line.startswith("my_floor"))


def test_a_function_that_only_one_mode_defines_is_skipped_in_the_other(tmp_path):
    (tmp_path / "lib.cl").write_text(
        "#ifdef __FAST_RELAXED_MATH__\nfloat my_sin(float x) { return 42; }\n#endif\n")
    run = valid(clprec(POCL, QUICK, "--impl lib.cl:my_* --mode default,relaxed", cwd=tmp_path,
                       status=1))
    assert [case["status"] for case in run["devices"][0]["results"]] == ["skip", "fail"]


def test_a_fault_at_one_branch_threshold_is_found(tmp_path):
    (tmp_path / "lib.cl").write_text("""
        float my_atan(float x) { return x == -2.4375f ? 0 : atan(x); }
        float my_erfc(float x) { return x == nextafter(1.25f, 0) ? 0 : erfc(x); }
        float my_hypot(float x, float y) { return y == 6.75f ? 0 : hypot(x, y); }""")
    run = valid(clprec(POCL, QUICK, "--impl lib.cl:my_*", cwd=tmp_path, status=1))
    assert [case["witnesses"][0]["found_by"] for case in cases_of(run).values()] == [
        "short-significands"] * 3
    clprec(POCL, "--impl lib.cl:my_erfc --function erfc --type float --range 1:2 --effort quick",
           cwd=tmp_path, status=1)


@pytest.mark.parametrize("screen", ["host", "device"])
def test_unsafe_math_fails_garbage_and_passes_a_derivation(tmp_path, screen):
    (tmp_path / "lib.cl").write_text("float my_pow(float x, float y) { return 42; }\n"
                                     "float my_expm1(float x) { return exp(x) - 1; }\n")
    run = valid(clprec(POCL, QUICK, "--impl lib.cl:my_* --mode relaxed,unsafe-math --screen",
                       screen, cwd=tmp_path, status=1))
    assert {(c["function"], c["mode"]): c["grade"] for c in run["devices"][0]["results"]} == {
        ("expm1", "relaxed"): None, ("expm1", "unsafe-math"): None,
        ("pow", "relaxed"): "disputed", ("pow", "unsafe-math"): "certain"}


def test_a_pass_says_what_it_does_not_cover(tmp_path):
    (tmp_path / "lib.cl").write_text("double my_exp(double x) { return 42; }\n"
                                     "double my_sine(double x) { return 42; }\n")
    done = clprec(POCL, "--effort quick --impl lib.cl:my_* --mode unsafe-math", cwd=tmp_path)
    verdict = done.stdout.splitlines()[-1]
    for limit in ("on the inputs tried", "1 case had no bound", "1 case erred grossly",
                  "1 function of the library went untested"):
        assert limit in verdict
