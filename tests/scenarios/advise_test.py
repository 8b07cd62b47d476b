"""clprec advise, against known answers and an independent calculation."""

import math
import re
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from support import FAULTY, clprec, planted, valid

mpmath.mp.prec = 600

# Problems of the FPBench suite, written anew from their formulas.
FPBENCH = {
    "doppler1": ("t = 331.4 + 0.6*T; -t*v / ((t + u) * (t + u))",
                 "u=-100:100 v=20:20000 T=-30:50"),
    "rigidBody1": ("-x*y - 2*y*z - x - z", "x=-15:15 y=-15:15 z=-15:15"),
    "turbine1": ("3 + 2/(r*r) - 0.125*(3 - 2*v)*(w*w*r*r)/(1 - v) - 4.5",
                 "v=-4.5:-0.3 w=0.4:0.9 r=3.8:7.8"),
    "verhulst": ("4*x / (1 + x/1.11)", "x=0.1:0.3"),
    "predatorPrey": ("q = x/1.11; 4*x*x / (1 + q*q)", "x=0.1:0.3"),
    "carbonGas": ("n = 1000/v; (3.5e7 + 0.401*n*n) * (v - 1000*42.7e-6) - 1.3806503e-23*1000*300",
                  "v=0.1:0.5"),
    "sqroot": ("1 + 0.5*x - 0.125*x*x + 0.0625*x*x*x - 0.0390625*x*x*x*x", "x=0:1"),
    "logexp": ("log(1 + exp(x))", "x=-8:8"),
    "sphere": ("x + r*sin(a)*cos(b)", "x=-10:10 r=0:10 a=-1.570796:1.570796 b=-3.14159:3.14159"),
    "NMSE 3.3": ("sin(x + e) - sin(x)", "x=0.1:1 e=1e-9:1e-3"),
}


def advise(formula, options, status=0, faults=None):
    done = clprec("advise", [formula], FAULTY, options, "--json -", status=status, faults=faults)
    document = valid(done, "advise")
    [device] = document["devices"]
    assert (done.returncode == 1) == (device["recommendation"] == "none")
    return document, device


def kinds(device, type_name="float"):
    return [cause["kind"] for cause in device["types"][type_name]["causes"]]


def test_a_difference_of_roots_needs_double_and_its_conjugate_does_not():
    options = "--range x=1:1e8 --tolerance 1e-6"
    document, device = advise("sqrt(x+1)-sqrt(x)", options)
    assert (device["recommendation"], kinds(device)) == ("double", ["cancellation"])
    assert "subtraction 'sqrt(x+1)-sqrt(x)'" in device["types"]["float"]["causes"][0]["text"]
    assert 1 < device["types"]["float"]["missed"][0]["low"] < 10
    assert "sampled" in document["conclusion"] and device["types"]["double"]["kernel_ns"] > 0
    _, device = advise("1/(sqrt(x+1)+sqrt(x))", options)
    assert device["recommendation"] == "float" and device["types"]["float"]["estimate"]["meets"]


def test_no_type_is_enough_for_one_minus_cosine_near_zero():
    shown = clprec("advise (1-cos(x))/(x*x) --range x=1e-12:1e-9 --tolerance 1e-6", FAULTY,
                   status=1)
    last = shown.stdout.splitlines()[-1]
    assert last.endswith("As written, no type meets it.") and "'1-cos(x)' as 2 *" in last


def exactly(formula, values):
    """The formula's value by mpmath and Python's parser, with each literal read as a decimal."""
    names = {**vars(mpmath), **{name: mpmath.mpf(value) for name, value in values.items()}}
    *statements, result = re.sub(r"\d+\.?\d*(e-?\d+)?", r"mpf('\g<0>')", formula).split("; ")
    exec("\n".join(statements), names)
    return eval(result, names)


@pytest.mark.parametrize("name", FPBENCH)
def test_fpbench_agrees_with_mpmath(name):
    formula, ranges = FPBENCH[name]
    document, device = advise(formula, "--tolerance 1e-6 --samples 2048 --range "
                              + " --range ".join(ranges.split()), status=(0, 1))
    assert set(device["types"]) == {"float", "double"}
    for found in device["types"].values():
        worst = found["worst"]
        inputs = map(float.fromhex, worst["args"])
        exact = exactly(formula, dict(zip(document["variables"], inputs)))
        assert float(exact) == float.fromhex(worst["exact"])
        error = float(abs(float.fromhex(worst["got"]) / exact - 1))
        assert error == pytest.approx(found["max_rel_error"], rel=1e-6)
        assert found["meets"] == (error <= 1e-6)


def test_every_row_of_data_is_judged_as_numpy_and_fractions_would(tmp_path):
    a, b = np.random.default_rng(1).uniform(1, 2, (2, 70000))
    path = tmp_path / "data.csv"
    path.write_text("day;b;a\n" + "".join(f"Mon;{y};{x}\n".replace(".", ",") for x, y in zip(a, b)))
    got = a.astype("f4") - b.astype("f4")
    errors = [abs(Fraction(float(g)) / (Fraction(x) - Fraction(y)) - 1)
              for g, x, y in zip(got, a, b)]
    document, device = advise("a - b", f"--data {path} --tolerance 1e-5")
    found = device["types"]["float"]
    assert found["misses"] == sum(error > 1e-5 for error in errors)
    assert found["max_rel_error"] == pytest.approx(float(max(errors)))
    assert kinds(device) == ["inputs"] and not document["sampled"]
    assert device["types"]["double"]["max_rel_error"] == 0


@pytest.mark.parametrize("formula, options, kind", [
    ("sin(x)", "x=1e6:2e6 --tolerance 1e-4", "inputs"),
    ("log(1 + x)", "x=1e-8:1 --tolerance 1e-6", "sensitive-operation"),
    ("exp(x) / exp(x + 1)", "x=1:200 --tolerance 1e-4", "overflow"),
    ("x * x / x", "x=1e-30:1 --tolerance 1e-4", "underflow"),
    ("x * 3", "x=1:2 --tolerance 1e-10", "precision"),
    ("x + 1 > 1 ? 2 : 3", "x=1e-9:1 --tolerance 1e-3", "branch")])
def test_each_cause_is_told_from_the_others(formula, options, kind):
    _, device = advise(formula, "--samples 2048 --range " + options)
    assert (device["recommendation"], kinds(device)) == ("double", [kind])


def test_an_inaccurate_built_in_is_named():
    fault = planted("return as_float(as_int(root) + 40);")
    _, device = advise("2 * sqrt(x) + 1", "--range x=1:9 --tolerance 1e-6", 1, fault)
    [cause] = device["types"]["float"]["causes"]
    assert (cause["kind"], cause["operation"]) == ("built-in", "sqrt(x)")
    assert 39 < cause["factor"] < 41


def test_a_type_that_suffices_only_on_this_device_is_marked():
    _, device = advise("erf(x)", "--range x=0.1:2 --tolerance 5e-7 --samples 256",
                       faults=planted("return erf((double)x);", "erf"))
    estimate = device["types"]["float"]["estimate"]
    assert not estimate["meets"] and 16 * 2**-24 < estimate["max_rel_error"] < 17 * 2**-23
    _, device = advise("native_exp(x)", "--range x=0.1:2 --tolerance 1e-2 --samples 256",
                       faults=planted("return exp((double)x);", "native_exp"))
    assert device["types"]["float"]["estimate"]["unbounded"] == ["native_exp"]


def test_near_a_root_the_advice_points_to_an_absolute_tolerance_that_works():
    options = "--range x=0:1 --tolerance 1e-6"
    document, device = advise("-2 + exp(x)", options, 1)
    assert "--abs-tolerance" in document["conclusion"]
    enough = device["types"]["float"]["root_abs_tolerance"]
    _, device = advise("-2 + exp(x)", f"{options} --abs-tolerance {enough}")
    assert device["recommendation"] == "float"


def test_inputs_without_an_exact_value_are_counted_and_shown(tmp_path):
    (tmp_path / "x").write_text("-1\n0\n4\n2\nnan\n")
    document, _ = advise("sqrt(x) * sqrt(x) / x - 1", f"--data {tmp_path}/x --tolerance 1e-6", 1)
    assert (document["count"], document["undefined"], document["unsettled"]) == (5, 3, 0)
    assert "x = -1, the formula is undefined: 'sqrt(x)'" in " ".join(document["notes"])


def test_the_rows_on_a_jump_are_counted(tmp_path):
    (tmp_path / "i").write_text("i\n" + "".join(f"{i}\n" for i in range(480)))
    document, device = advise("floor(i*(500/480))", f"--data {tmp_path}/i --tolerance 1e-6")
    i = np.arange(480)
    wrong = np.floor(i.astype("f4") * (np.float32(500) / np.float32(480))) != i * 500 // 480
    found = device["types"]["float"]
    assert (found["inputs"], found["misses"], kinds(device)) == (480, wrong.sum(), ["branch"])
    assert wrong.sum() == 6 and device["recommendation"] == "double"
    assert "all 480 row" in document["conclusion"]
    assert not device["types"]["double"]["estimate"]["meets"]


def test_a_row_whose_exact_value_is_unsettled_leaves_the_advice_open(tmp_path):
    (tmp_path / "x").write_text("5\n1000\n50\n")
    document, device = advise("floor(log(x)/log(10))", f"--data {tmp_path}/x --tolerance 1e-6", 3)
    assert (document["unsettled"], device["recommendation"]) == (1, None)


def test_a_rewriting_is_run_and_the_singularity_that_it_leaves_is_named():
    document, device = advise("0.1*(v+40)/(1-exp(-(v+40)/10))",
                              "--range v=-90:50 --tolerance 1e-4", (0, 1))
    singularity, cancellation = device["types"]["float"]["causes"]
    assert singularity["kind"] == "singularity" and "is 0/0 at v = -40," in singularity["text"]
    assert "about 1." in singularity["cure"] and "v = -40" in document["conclusion"]
    assert cancellation["rewriting"] == "-expm1(-(v+40)/10)"
    assert "cures all but the singularity" in cancellation["cure"]


def test_a_singularity_is_found_though_no_error_grows_toward_it():
    document, device = advise("log(x)/(x-1)", "--range x=0.5:2 --tolerance 1e-5 --samples 256")
    assert (device["recommendation"], kinds(device)) == ("double", ["singularity"])
    assert "is 0/0 at x = 1." in document["conclusion"]


def test_a_pole_is_named_though_no_type_holds_its_place():
    _, device = advise("1/(x-0.1)", "--range x=0:1 --tolerance 1e-4", (0, 1))
    assert "divides by zero at x = 0.1," in device["types"]["float"]["causes"][0]["text"]


@pytest.mark.parametrize("formula, options, blamed", [
    # The first subtraction loses every digit, but the result does not depend on it.
    ("fmax((1 + x) - 1, 1) * log(1 + x)", "x=1e-9:1e-8", ["log(1 + x)"]),
    # Repairing either one alone leaves half of the error or more.
    ("(1 + x) - 1 + 2 * ((2 + x) - 2)", "x=1e-9:1e-8", ["(1 + x) - 1", "(2 + x) - 2"]),
    ("((1 + y) - 1) * (x - 1)", "x=1.00000001:1.00000002 --range y=1e-9:1e-8", [""])])
def test_only_an_operation_whose_repair_helps_is_blamed(formula, options, blamed):
    _, device = advise(formula, "--samples 256 --tolerance 1e-4 --range " + options)
    assert sorted(cause["operation"] for cause in device["types"]["float"]["causes"]) == blamed


@pytest.mark.parametrize("formula, recommendation", [
    ("x < 50 ? x : 0", "double"), ("floor(x)", "double"), ("fmod(x, 7) + 100", "double"),
    ("x < 50 ? x * x : 50 * x", "float")])
def test_inputs_beside_a_jump_are_tried(formula, recommendation):
    document, device = advise(formula, "--range x=1:100 --tolerance 1e-3 --samples 64")
    assert device["recommendation"] == recommendation and "jump" not in document["conclusion"]


def test_inputs_next_to_zero_are_tried_unless_they_underflow():
    options = "--range x=0:1 --tolerance 1e-5 --samples 64"
    _, device = advise("log(1 + x)", options, 1)
    assert float.fromhex(device["types"]["double"]["worst"]["args"][0]) < 1e-9
    document, device = advise("x * log1p(x)", options)
    assert device["recommendation"] == "float"
    assert "any with 0 < |x| < 1e-09 that underflow" in document["conclusion"]


@pytest.mark.parametrize("formula, limit", [
    ("fabs(x - 1.5) < 1e-12 ? 0 : x", "none beside a jump of 'fabs(x - 1.5) < 1e-12'"),
    ("x < 1.5 ? x : sqrt(-x)", " of 64 sampled inputs that have an exact value"),
    ("(float)x * 3", "with the casts to floating types left out"),
    ("1 / 2 * x", "with '1 / 2' as a real division"),
    ("native_sqrt(x)", "another device may miss")])
def test_the_advice_says_what_it_does_not_cover(formula, limit):
    document, _ = advise(formula, "--range x=1:2 --tolerance 1e-3 --samples 64")
    assert limit in document["conclusion"]


def test_advice_that_covers_all_is_plain_and_a_failed_driver_leaves_it_open(tmp_path):
    (tmp_path / "x").write_text("1.5\n2.5\n")
    options = f"--data {tmp_path}/x --tolerance 1e-3"
    plain = "Use float: it is the narrowest type that meets 0.001 on all 2 rows."
    assert advise("x * 3", options)[0]["conclusion"] == plain
    document, _ = advise("x * 3", f"{options} --icd {tmp_path}/x", 3)
    assert document["conclusion"].startswith("Unknown") and plain in document["conclusion"]


def test_a_crash_gives_no_advice():
    crash = {"FAULT_STAGE": "launch", "FAULT_ACTION": "crash"}
    _, device = advise("x", "--range 1:2 --tolerance 1", 3, crash)
    assert device["recommendation"] is None and "signal 11" in device["types"]["float"]["problem"]


@pytest.mark.parametrize("arguments, cause", [
    ("x+y --range x=1:2 --tolerance 1", "y has no inputs"),
    ("x --range z=1:2 --tolerance 1", "unknown variable 'z'"),
    ("x --range x=2:1 --tolerance 1", "the lower one first"),
    ("x --range x=1:2", "--tolerance 1e-6"),
    ("x --range x=1:2 --tolerance -1", "--tolerance takes"),
    ("sqrt(x) --range x=-2:-1 --tolerance 1", "no input can be judged"),
    ("--tolerance 1", "give one of"),
    ("--sum /no/such --tolerance 1", "cannot read it")])
def test_bad_usage(arguments, cause):
    assert cause in clprec("advise", arguments, FAULTY, status=2).stderr


def advise_on_sum(folder, tolerance, *arrays, status=0):
    paths = [folder / f"{i}.npy" for i in range(len(arrays))]
    for path, array in zip(paths, arrays):
        np.save(path, array)
    document = valid(clprec("advise", FAULTY, "--sum" if len(arrays) == 1 else "--dot", paths,
                            f"--tolerance {tolerance} --json -", status=status), "advise")
    device = document["devices"][0]
    return document, device, {(m["type"], m["name"]): float.fromhex(m["value"])
                              for m in device["methods"] + document["host"]}


def tree_sum(values, group):
    while len(values) > 1:
        values = np.append(values, np.zeros(-len(values) % (2 * group), values.dtype))
        values = values.reshape(-1, 2 * group)
        while values.shape[1] > 1:
            values = np.add(*np.hsplit(values, 2))
        values = values[:, 0]
    return float(values[0])


def test_each_order_of_a_sum_is_the_one_it_claims(tmp_path):
    x = np.random.default_rng(2).uniform(0, 1, 1100001).astype("f4")
    document, device, values = advise_on_sum(tmp_path, 1e-6, x)
    assert float.fromhex(document["exact"]) == math.fsum(x)
    assert values["float", "sequential"] == values["float", "host loop"] == float(np.cumsum(x)[-1])
    for group in (16, 64, 256):
        assert values["float", f"tree, groups of {group}"] == tree_sum(x, group)
    assert values["float", "atomic, run 1"] == pytest.approx(math.fsum(x), rel=1e-5)
    assert device["recommendation"] == "float"
    assert device["types"]["float"]["order_rel_spread"] > 1e-6


def test_the_advice_on_a_sum_follows_its_condition(tmp_path):
    x = np.random.default_rng(3).standard_normal(5000)
    cancelling = np.concatenate([x, [0.01], -x[::-1]])
    _, device, _ = advise_on_sum(tmp_path, 1e-6, cancelling.astype("f4"))
    assert (device["recommendation"], kinds(device)) == ("compensated-float", ["cancellation"])
    _, device, _ = advise_on_sum(tmp_path, 1e-6, np.append(x, 0.01 - x.sum()))
    assert (device["recommendation"], kinds(device, "compensated-float")) == ("double", ["inputs"])
    _, device, _ = advise_on_sum(tmp_path, 1e-6, np.concatenate([x, [1e-20], -x[::-1]]), status=1)
    assert device["recommendation"] == "none"


def test_a_dot_product_is_tried_with_and_without_fma(tmp_path):
    x, y = np.float32([-1, 1 + 2**-12]), np.float32([1, 1 + 2**-12])
    document, _, values = advise_on_sum(tmp_path, 1e-6, x, y)
    assert float.fromhex(document["exact"]) == values["float", "sequential, fma"] == 2**-11 + 2**-24
    assert values["float", "sequential"] == 2**-11


@pytest.mark.parametrize("tolerance, status", [(1e-6, 0), (1e-30, 1)])
def test_the_page_plots_each_type_and_keeps_text_as_text(page, tmp_path, tolerance, status):
    formula = "exp(x) - y // </script><img src=x>"
    (tmp_path / "x").write_text("0.1 0.2 0.7\n")
    for arguments, selector, count in [
            ([formula, "--range", "x=1:200", "--range", "y=1"], "polyline.series", 4),
            (["--sum", tmp_path / "x"], ".plot .mark", 17)]:
        shown = clprec("advise", FAULTY, arguments, f"--tolerance {tolerance} --html",
                       tmp_path / "page.html", status=status)
        page.get((tmp_path / "page.html").as_uri())
        assert len(page.find_elements("css selector", selector)) == count
        conclusion = page.find_element("css selector", ".conclusion").text
        assert conclusion and conclusion in shown.stdout
        assert not page.find_elements("css selector", "img")
        assert "NaN" not in page.find_element("css selector", ".plot").get_attribute("innerHTML")
