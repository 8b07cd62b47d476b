"""A tolerance that is met only because roundings cancel is no ground for a choice of types."""
import itertools

import numpy as np
import pytest

TERMS = 4096
# A float sum of so many terms between 1 and 2 typically errs by 1e-6.
TOLERANCE = 2e-7


def compensated_sum(terms):
    return (f"float sum = 0, lost = 0;\nfor (int k = 0; k < {terms}; ++k) {{\n"
            "float term = x[i] - lost;\nfloat next = sum + term;\n"
            "lost = (next - sum) - term;\nsum = next;\n}\ny[i] = sum;")


def sum_in(accumulator, name, offset=0):
    return (f"{accumulator} {name} = 0;\n"
            f"for (int k = 0; k < {TERMS}; ++k) {name} += x[{offset} + k];\n")


def terms_whose_float_sum(is_wanted):
    for seed in itertools.count():
        terms = np.random.default_rng(seed).uniform(1, 2, TERMS).astype(np.float32)
        if is_wanted(abs(float(np.cumsum(terms)[-1]) / terms.sum(dtype=float) - 1)):
            return terms


@pytest.fixture
def on_lucky_terms(kernel, tmp_path):
    """The first half of x has a float sum that is accurate by luck, and the second has not."""
    path = tmp_path / "x.npy"
    np.save(path, np.concatenate([terms_whose_float_sum(lambda error: error < TOLERANCE / 8),
                                  terms_whose_float_sum(lambda error: error > TOLERANCE * 5)]))
    return lambda body, tolerance=TOLERANCE, status=0: kernel(
        body, f"--arg in:{path} --arg out:float:1 --tolerance {tolerance}", status, size=1)


def test_code_that_meets_a_tolerance_by_luck_passes_and_is_told_so(on_lucky_terms):
    body = sum_in("float", "sum") + "y[0] = sum;"
    assert "that is luck" in on_lucky_terms(body)["precision"]["conclusion"]
    assert "luck" not in on_lucky_terms(body, 1e-5)["precision"]["conclusion"]


def test_fresh_draws_of_one_argument_do_not_rule_out_luck_in_another(kernel, tmp_path):
    np.save(tmp_path / "x.npy", terms_whose_float_sum(lambda error: error < TOLERANCE / 8))
    found = kernel(sum_in("float", "sum") + "y[0] = z[0] * 0 + sum;",
                   f"--arg in:{tmp_path}/x.npy --arg random:float:1:1:2 --arg out:float:1 "
                   f"--tolerance {TOLERANCE}", size=1,
                   parameters="global const float* x, global const float* z, global float* y")
    assert "that is luck" in found["precision"]["conclusion"]


def test_luck_is_no_ground_for_a_narrower_type(on_lucky_terms):
    body = sum_in("double", "sum") + "y[0] = sum;"
    found = on_lucky_terms(body)
    assert (found["recommendation"], found["needs_double"]) == ("mixed", ["sum"])
    assert "Float meets it only by luck" in found["precision"]["conclusion"]
    assert on_lucky_terms(body, 1e-5)["recommendation"] == "float"


def test_luck_is_no_ground_for_half(kernel, tmp_path):
    """A sum of 512 such terms in half typically errs by 3e-3."""
    for seed in itertools.count():
        terms = np.random.default_rng(seed).uniform(1, 2, 512).astype(np.float16)
        if abs(float(np.cumsum(terms)[-1]) / terms.sum(dtype=float) - 1) < 1e-4:
            break
    np.save(tmp_path / "x.npy", terms.astype(np.float32))
    found = kernel("float sum = 0;\nfor (int k = 0; k < 512; ++k) sum += x[k];\ny[0] = sum;",
                   f"--arg in:{tmp_path}/x.npy --arg out:float:1 --tolerance 1e-3", size=1)
    assert found["recommendation"] != "half"
    assert any("Half meets 0.001 only by luck" in note for note in found["precision"]["notes"])


def test_a_mixed_choice_widens_a_sum_that_is_accurate_by_luck(on_lucky_terms):
    found = on_lucky_terms(sum_in("float", "lucky") + sum_in("float", "other", TERMS) +
                           "y[0] = lucky * other;", status=1)
    assert (found["recommendation"], found["needs_double"]) == ("mixed", ["lucky", "other"])


@pytest.mark.parametrize("tolerance, is_luck", [(TOLERANCE, True), (5e-6, False)])
def test_luck_is_no_ground_for_dropping_an_option(kernel, tmp_path, tolerance, is_luck):
    """Fast math spoils the compensated sum. Without it, the plain sum is lucky."""
    np.save(tmp_path / "x.npy", terms_whose_float_sum(lambda error: error < TOLERANCE / 8))
    body = sum_in("float", "sum") + "y[1] = sum;\n{" + compensated_sum(200000) + "}"
    found = kernel(body, f"--arg in:{tmp_path}/x.npy --arg out:float:2 --tolerance {tolerance} "
                   "--options -cl-fast-relaxed-math", 1, size=1)["precision"]
    assert ("The types can stay" in found["conclusion"]) != is_luck
    assert any("that is luck" in note for note in found["notes"]) == is_luck


@pytest.mark.parametrize("body, tolerance", [
    ("y[i] = x[i] / 3;", 6e-8),
    ("y[i] = 1;\nfor (int k = 0; k < 1000; ++k) y[i] = x[i] * 0.1f;", 9e-8),
    (compensated_sum(20000), 1.2e-7),
    ("y[i] = (x[i] * 64 + 0x1.8p23f) - 0x1.8p23f;", 1e-6),
    ("float a = x[i] * x[0];\nfloat b = x[i] * x[0];\ny[i] = a == b ? x[i] / 3 : 1;", 1e-6),
    ("float n = 0;\nfor (int k = 0; k < 200000; ++k) n += x[i] > 0 ? 3 : 1;\ny[i] = n;", 1e-7)],
    ids=["one rounding", "constant", "compensated sum", "rounding on purpose", "equal values",
         "whole numbers"])
def test_what_holds_for_every_input_is_not_called_luck(kernel, tmp_path, body, tolerance):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).uniform(1, 2, 256).astype(np.float32))
    found = kernel(body, f"--arg in:{tmp_path}/x.npy --arg out:float:256 --tolerance {tolerance}")
    assert "luck" not in found["precision"]["conclusion"]


def test_luck_in_the_rounding_of_the_inputs_is_no_ground_for_float(kernel, tmp_path):
    # As floats, all numbers are a quarter of an ulp too small, so their differences are exact.
    np.save(tmp_path / "x.npy", 1000 + np.arange(128) / 4 + 2.0**-16)
    found = kernel("y[i] = x[2 * i + 1] - x[2 * i];",
                   f"--arg in:{tmp_path}/x.npy --arg out:double:64 --tolerance 1e-6", size=64,
                   parameters="global const double* x, global double* y")
    assert "Float meets it only by luck" in found["precision"]["conclusion"]
    assert "x" not in found["precision"]["host_changes"]


@pytest.mark.parametrize("scale", [1, 2, 4, 8])
def test_a_choice_that_goes_right_by_luck_is_no_ground_for_float(kernel, tmp_path, scale):
    # Only three random runs in ten round x[0] up, and so flip the comparison.
    np.save(tmp_path / "x.npy", np.array([(0.5 + 0.3 * 2.0**-24) * scale, 3 / scale]))
    found = kernel("y[0] = x[0] * x[1] > 1.5 + 0x1p-24;",
                   f"--arg in:{tmp_path}/x.npy --arg out:int:1 --tolerance 1e-6", size=1,
                   parameters="global const double* x, global int* y")
    assert "Float meets it only by luck" in found["precision"]["conclusion"]


def test_code_that_crashes_under_random_rounding_keeps_its_verdict(kernel):
    found = kernel("float near = x[i] + x[i] * 0x1p-27f, far = x[i] + x[i] * 0x1p-26f;\n"
                   "y[near > far ? i + (1ul << 44) : i] = x[i] / 3;",
                   "--arg random:float:256:1:2 --arg out:float:256 --tolerance 1e-6")
    assert found["recommendation"] == "float"
    assert any("not tested for luck" in note for note in found["precision"]["notes"])
