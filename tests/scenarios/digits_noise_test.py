"""What clprec digits learns from runs with far larger noise: errors that every rounding shares."""

import re

import numpy as np
import pytest
from digits_support import BENIGN, CANCELS, counting_runs, doubts_of, own_error, verdicts_in
from support import FAULTY, INTEL_LIBRARY, POCL, needs_intel

ROUND_TRIP = """
start = F(np.random.default_rng(2).uniform(0.2, 0.8, 600))
y = apply("v * 0.6171875f / 0.6171875f", start).astype(float)
"""


def test_a_largest_error_that_no_run_moves_is_not_said_to_meet(digits, tmp_path):
    """Each is zero or all error, since the exact round trip changes nothing."""
    found = digits(ROUND_TRIP + "np.savez('r.npz', *abs(y - start).reshape(-1, 1, 2).max(2))",
                   "--file r.npz --tolerance 0.3", (1, 3), runs=8)
    values = np.load(tmp_path / "r.npz").values()
    erring = [output for output, value in zip(found["outputs"], values) if value != 0]
    assert any(output["largest_move"] == 0 for output in erring)
    assert "meets" not in [output["as_written"] for output in erring]


def test_a_round_trip_that_gives_back_its_input_is_no_miss(digits, tmp_path):
    found = digits(ROUND_TRIP + "np.savez('r.npz', *y[:32, None]); np.save('start.npy', start)",
                   "--file r.npz --tolerance 1e-10", (1, 3), runs=8)
    is_exact = (np.concatenate(list(np.load(tmp_path / "r.npz").values())) ==
                np.load(tmp_path / "start.npy")[:32])
    verdicts = np.array(verdicts_in(found))
    assert is_exact.sum() > 16 and set(verdicts[is_exact]) == {"unknown"}
    assert "meets" not in verdicts[~is_exact]


GRADIENTS = """
d = F([*(1 / np.arange(1, 499)), 300, 40])
b = F(d * np.random.default_rng(1).normal(size=500))
def solve(d, b, dot):
    x, r, p, squares = 0 * b, b, b, dot(b, b)
    for _ in range({steps}):
        length = squares / dot(p, d * p)
        x, r, before = x + length * p, r - length * d * p, squares
        squares = dot(r, r)
        p = r + squares / before * p
        if squares < 1e-16 * dot(b, b):
            break
    return x
x = solve(array.to_device(queue, d), array.to_device(queue, b),
          lambda u, v: array.dot(u, v).get()[()]).get()
np.save("r.npy", x)
exact = solve(d.astype(float), b.astype(float), np.dot)
print(abs(x - exact).max() / abs(exact).max(), file=sys.stderr)
"""


@pytest.mark.parametrize("steps, status", [(10, 3), (500, 0)], ids=["stopped", "converged"])
def test_conjugate_gradients_meet_only_once_they_have_converged(digits, steps, status):
    """After ten steps, every run is one step behind exact arithmetic."""
    found = digits(GRADIENTS.format(steps=steps), "--file r.npy --measure norm --tolerance 1e-2",
                   status)
    truth = own_error(found)
    output = found["outputs"][0]
    assert truth / 3 <= output["error"] <= 30 * truth and output["largest_move"] < 1e-2
    assert (truth > 0.1) == ("levels off" in " ".join(found["stdout"].split())) == (status == 3)


def test_a_step_that_small_and_large_roundings_both_lose_is_not_said_to_meet(digits):
    """With one far eigenvalue, noise of 1 and of 256 ulps cost the same one step of five."""
    code = GRADIENTS.format(steps=5).replace("*(1 / np.arange(1, 499)), 300, 40",
                                             "*np.linspace(1, 12, 499), 4000")
    found = digits(code.replace("F(d * np", "F(np.sqrt(d) * np"),
                   "--file r.npy --measure norm --tolerance 2e-2", 3, runs=4)
    assert own_error(found) > 2e-2
    assert "has no right digit" in found["stdout"]


def test_squares_maxima_and_decisions_are_no_sign_of_a_shared_error(digits):
    found = digits(f"""
y = {BENIGN}
off = y - (0.7 * START + 0.1) + 1e-3 * np.sin(np.arange(256))
np.savez("r.npz", [np.linalg.norm(off)], [abs(off).max()], np.floor(y * 200))
""", "--file r.npz --tolerance 1e-3")
    assert [o["shared_error"] for o in found["outputs"]] == [None] * 3


SAVE = "np.save('r.npy', y)\n"
CHECK = "assert abs(y - 0.7 * START - 0.1).max() < 1e-6\n"


@pytest.mark.parametrize("ending, status", [(SAVE + CHECK, 0), (CHECK + SAVE, 3)],
                         ids=["writes first", "checks first"])
def test_a_program_that_checks_itself_is_judged_by_what_it_has_written(digits, ending, status):
    found = digits(f"y = {BENIGN}\n{ending}", "--file r.npy --tolerance 1e-5", status)
    assert ("let it write and flush them before that check" in found["verdict"]) == (status == 3)


SELF_CHECKS = ["print(f'error {error:.8e}'); sys.exit(int(error > 1e-6))",
               "assert error < 1e-6; print(f'error {error:.8e}')",
               "print(f'passed with {error:.8e}' if error < 1e-6 else 'failed')",
               "print(f'error {error if error < 1e-6 else np.nan:.8e}')",
               "time.sleep(100 * (error > 1e-6)); print(f'error {error:.8e}')"]


def test_a_self_check_does_not_hide_that_a_number_is_all_error(digits):
    code = ROUND_TRIP + "errors = abs(y - start).reshape(-1, 2).max(1)\n"
    options = "--tolerance 0.3 --seed 1 --time-limit 30"
    found = digits(code + "np.savez('r.npz', *errors[:, None])", f"--file r.npz {options}", 3)
    unmoved = next(n for n, output in enumerate(found["outputs"])
                   if output["largest_move"] == 0 and "norm of errors" in doubts_of(output))
    for ending in SELF_CHECKS:
        found = digits(f"{code}error = errors[{unmoved}]\n{ending}", options, 3)
        doubts = doubts_of(found["outputs"][0])
        assert "norm of errors" in doubts or "every rounding shares" in doubts


def test_a_self_check_does_not_hide_that_conjugate_gradients_stop_early(digits):
    code = GRADIENTS.format(steps=10) + "assert abs(x - exact).max() < 0.2 * abs(exact).max()"
    found = digits(code, "--file r.npy --measure norm --tolerance 1e-2", 3)
    assert own_error(found) > 0.1 and found["outputs"][0]["shared_error"] > 0.1


def test_double_inside_is_not_called_enough_if_a_self_check_stops_the_search(digits):
    found = digits(f"y = {CANCELS}; z = {BENIGN}\n"
                   f"assert abs(z - 0.7 * START - 0.1).max() < 1e-6\n{SAVE}",
                   "--file r.npy --tolerance 1e-6 --lines", 3)
    assert found["needs_double"] == "unknown" and "every rounding shares" in found["conclusion"]


def test_a_count_of_mismatches_near_its_maximum_is_not_said_to_meet(digits):
    """Without rounding, no value differs. The last output's whole numbers are nearly right."""
    found = digits("""
x = F(np.random.default_rng(3).uniform(0.2, 0.8, 1 << 20))
np.savez("r.npz", [(apply("(v + 10) - 10", x[:4096]) != x[:4096]).sum()],
         [(apply("(v * 3 + 10 - 10) / 3", x[:4096]) != x[:4096]).sum()],
         np.floor(apply("v * 0.7f + 0.1f", x) * 200))
""", "--file r.npz --tolerance 0.3", 3, runs=8)
    assert verdicts_in(found) == ["unknown", "unknown", "meets"]
    assert "count of mismatches" in doubts_of(found["outputs"][0])


def test_a_rate_of_mismatches_near_its_maximum_is_not_said_to_meet(digits, tmp_path):
    """Without rounding, each rate is zero. Random rounding leaves it as it is."""
    found = digits(f"""
x = F(np.random.default_rng(3).uniform(0.2, 0.8, 4096))
rates = [[np.mean(apply(f"(v + {{big}}) - {{big}}", x) != x)] for big in (3, 10, 300)]
y = {BENIGN}
through_buffer = np.mean(apply("v - 10", apply("v + 10", x)) != x)
np.savez("r.npz", *rates, [*y[:8], through_buffer], y)
""", "--file r.npz --tolerance 0.6", 3, runs=8)
    *rates, _, _ = np.load(tmp_path / "r.npz").values()
    assert all(0.7 < rate < 1 for rate in rates)
    assert verdicts_in(found) == ["unknown"] * 4 + ["meets"]
    assert all("count of mismatches" in doubts_of(output) for output in found["outputs"][:4])


def test_an_order_that_only_random_rounding_breaks_is_no_miss(digits, tmp_path):
    """The exact results rise. The last count is wrong, since no exact result is zero."""
    found = digits("""
x = F(np.linspace(0, 1e-3, 2048))
y = apply("v * 0.1f + 30.3f", x)
steps = np.diff(y)
np.savez("r.npz", [int((steps >= 0).all())], [(steps < 0).sum()], [(steps >= 0).sum()],
         [(steps >= 0).mean()], np.argsort(y, kind="stable"),
         [(apply("(v * 0.1f + 3000.3f) - 3000.3f", x[1:]) == 0).sum()])
""", "--file r.npz --tolerance 1e-6", 1, runs=8)
    *values, zeros = np.load(tmp_path / "r.npz").values()
    assert np.concatenate(values).tolist() == [1, 0, 2047, 1, *range(2048)] and zeros > 0
    assert verdicts_in(found) == ["unknown"] * 5 + ["misses"]


@pytest.mark.parametrize("results", [
    "apply('1 / (1 + exp(-v))', F(np.linspace(18, 30, 1024)))",
    "apply('v + 1e3f', F(np.linspace(0.1, 0.11, 1024)))"], ids=["all round to 1", "many are equal"])
def test_an_order_that_is_stored_in_floats_or_as_a_share_is_no_miss(digits, tmp_path, results):
    """The exact results rise."""
    found = digits(f"""
y = {results}
falls = np.diff(y) < 0
ranks = np.argsort(y, kind="stable")
np.savez("r.npz", F([falls.any()]), F([falls.sum()]), [falls.mean()], [1 - falls.mean()], F(ranks),
         (ranks + 1) / 1025, ranks[:100] / 1023, F(ranks[500:501] / 10))
np.savetxt("ranks.txt", ranks)
print(*[f"{{rank / 1024:.10f}}" for rank in ranks])
""", "--file r.npz --file ranks.txt --tolerance 1e-6", 3, runs=8)
    values = list(np.load(tmp_path / "r.npz").values())
    assert np.concatenate(values[:5]).tolist() == [0, 0, 0, 1, *range(1024)]
    assert verdicts_in(found) == ["unknown"] * 10


@pytest.mark.parametrize("kind", ["float", "double"])
def test_a_choice_among_results_that_tie_at_a_limit_is_not_said_to_meet(digits, kind):
    """Each function rises, so the last result is the greatest. All are exact at 0."""
    found = digits(f"""
x = np.tile([*range(50, 66), *np.arange(50.3, 66), 0], 4)
rising = "i < 33 ? tanh(v) : i < 66 ? erf(v) : i < 99 ? erfc(-v) : -expm1(-v)"
y = apply(rising, x.astype({kind!r}.replace("float", "single")), {kind!r}).reshape(4, 33)
np.savez("r.npz", *([ties.argmax()] for ties in y[:, :32].reshape(8, 16)), y[:, 32])
""", "--file r.npz --tolerance 1e-3", 3, runs=8)
    assert verdicts_in(found)[:8] == ["unknown"] * 8
    assert found["outputs"][8]["constants"] == 4


@pytest.mark.parametrize("kind, dtype, least", [("float", "f4", "FLT_MIN"),
                                                ("double", "f8", "DBL_MIN")])
def test_nothing_that_depends_on_an_underflow_is_said_to_meet(digits, kind, dtype, least):
    """No exact result is zero, and the last of each row is the least. Only exp(-inf) is exact."""
    found = digits(f"""
x = np.array([1.3, *range(800, 807)] * 3 + [np.inf], {dtype!r})
falling = '''i < 8 || i == 24 ? exp(-v) : i < 16 ? pow(({kind})0.25, v)
                                                 : (v < 2 ? 1 : {least}) / (v * 0x1p99f)'''
y = apply(falling, x, {kind!r})
rows = y[:24].reshape(3, 8)
np.savez("r.npz", *([f(row)] for row in rows for f in (np.argmin, np.count_nonzero)), y[24:])
""", "--file r.npz --tolerance 1e-3", 3, runs=8)
    assert verdicts_in(found)[:6] == ["unknown"] * 6
    assert [output["constants"] for output in found["outputs"]] == [0] * 6 + [1]


def test_a_kernel_that_rounds_with_integers_is_unknown(digits):
    found = digits("np.save('r.npy', apply('as_float(as_uint(v / 3) & 0xffff0000) / 3'))",
                   "--file r.npy --tolerance 1e-2", 3)
    assert "the integer code on a float's bits in k" in " ".join(found["stdout"].split())


# Without rounding, both checks hold. The sum passes through a buffer, so double inside the kernels
# leaves the second failing.
ONE_CHECK_FAILS = """
error = abs(apply("v - 10", apply("v + 10")) - START).max()
passed = int(error < 1e-2) + int(error < 1e-10)
"""


def test_a_count_of_checks_of_which_one_always_fails_is_not_said_to_meet(digits, tmp_path):
    found = digits(f"""{ONE_CHECK_FAILS}
y = {BENIGN}.astype(float)
print(f"passed {{50 * passed:.1f}}%")
np.savez("r.npz", [passed], F([passed / 2]), [passed - 1], [passed, *y],
         [int(error < 1e-10) + int(y.mean() < 1.001 * (START * 0.7 + 0.1).mean())],
         [int(y[0] * 1000)], [round(y.mean(), 4)], np.uint8(y * 255), [int(error > 1e-2)],
         apply("fmax(v * 0.7f - 0.35f, 0.0f)"), y / y.max())
""", "--file r.npz --tolerance 1e-2", 3, runs=8)
    assert np.load(tmp_path / "r.npz")["arr_0"] == [1]
    assert verdicts_in(found) == ["unknown"] * 6 + ["meets"] * 6
    assert "only errors of about 1% move" in found["verdict"]


def test_a_count_at_its_limit_does_not_hide_among_other_results(digits):
    """Only one run of a pair fails the second check. Without rounding, both hold."""
    found = digits(f"""{ONE_CHECK_FAILS}
y = {BENIGN}.astype(float)
n = int(error < 1e-10) + int(y.mean() < 1.001 * (START * 0.7 + 0.1).mean())
z = apply("v * 0.7f", F(np.linspace(0.2, 0.8, 4096))).astype(float)
np.savez("r.npz", [n, *y[:15]], [n, n, *y], [98 + n, *200 * y], [(98 + n) / 100, *y],
         [n / 2, *y.round(3)], [1000 * n, *np.uint8(255 * y)],
         np.clip(z, 0.2, 0.5), z.round(2), np.int32(z > 0.35001), y / y.max())
""", "--file r.npz --tolerance 0.009", 3, runs=8)
    assert verdicts_in(found) == ["unknown"] * 6 + ["meets"] * 4


def test_a_score_at_its_limit_is_told_from_results_that_round_to_1(digits):
    """Without rounding, the score is 3. Larger noise leaves whole results alone."""
    found = digits(f"""{ONE_CHECK_FAILS}
ones = apply("1 + v * 1e-9f").astype(float)
np.savez("r.npz", [int(error < 1e-10) + int(ones.mean() < 1.0001) + ones.mean()], ones,
         [ones.mean()])
""", "--file r.npz --tolerance 1e-4", 3, runs=8)
    assert verdicts_in(found) == ["unknown", "meets", "meets"]


def test_a_score_whose_strict_half_is_near_its_limit_is_not_said_to_meet(digits):
    """Without rounding, the score is 1. Few results come back exactly."""
    found = digits("""
errors = abs(apply("v - 30", apply("v + 30")) - START)
print(f"score {((errors < 1e-2).mean() + (errors < 1e-10).mean()) / 2:.4f}")
""", "--tolerance 0.05", 3, runs=8)
    assert "score 0.5" in found["stdout"] and found["outputs"][0]["largest_move"] < 0.05


def test_a_count_of_checks_is_not_taken_as_constant_since_large_errors_stop_the_program(digits):
    found = digits(f"""{ONE_CHECK_FAILS}
if error > 3e-2: sys.exit("far off")
print(f"mean {{{BENIGN}.astype(float).mean():.9f}}")
print("passed", int(error < 2e-3) + int(error < 1e-10))
""", "--tolerance 1e-2", 3, runs=8)
    assert found["verdict"].endswith("fail in every run: 1 in line 2")


def test_double_inside_is_not_called_enough_for_a_count_that_stays_at_its_limit(digits):
    found = digits(f"""{ONE_CHECK_FAILS}
np.savez("r.npz", {CANCELS}, [passed])
""", "--file r.npz --tolerance 1e-6 --lines", 1, runs=8)
    assert found["needs_double"] == "unknown"
    assert "only errors of about 1% move" in found["conclusion"]


AT_ITS_LIMIT = f"""
print(f"mean {{({BENIGN}).astype(float).mean():.9f}}")
is_close = np.allclose({CANCELS}, START, 1e-7, 0)
"""


@pytest.mark.parametrize("report", ["f'close {is_close:d}'", "'passed' if is_close else 'failed'"],
                         ids=["number", "word"])
def test_a_flag_that_only_less_noise_changes_is_not_said_to_meet(digits, report):
    found = digits(f"{AT_ITS_LIMIT}print({report})", "--tolerance 1e-5", 3)
    assert "kernels in double inside" in found["verdict"]
    assert found["outputs"][0]["constants"] == 0


@pytest.mark.parametrize("ending, why", [
    ("sys.exit(int(is_close))", "exits with status 1"), ("time.sleep(100 * is_close)", "not ended")
], ids=["fails", "hangs"])
def test_a_program_that_stops_only_with_double_inside_is_not_said_to_meet(digits, ending, why):
    found = digits(f"{AT_ITS_LIMIT}print(f'close {{is_close:d}}', flush=True); {ending}",
                   "--tolerance 1e-5 --time-limit 20", 3)
    assert "kernels in double inside" in found["verdict"] and why in found["verdict"]


def test_a_doubt_that_the_last_plain_run_lifts_does_not_skip_the_run_in_double(digits):
    found = digits(f"{AT_ITS_LIMIT}{counting_runs('free {0.5 + (run > 2)} GiB')}"
                   "print(f'close {is_close:d}')", "--tolerance 1e-5", 3)
    assert found["outputs"][0]["set_aside"] == 1
    assert "kernels in double inside" in found["verdict"]


def test_a_kernel_that_cannot_be_built_in_double_is_not_said_to_meet(digits):
    found = digits("""
x = buffer(START)
launch("global float* x", "float v = x[i] * 0.7f; char a[sizeof v == 4 ? 1 : -1]; x[i] = v;",
       256, x)
np.save("r.npy", read(x, START))
""", "--file r.npy --tolerance 1e-5", 3)
    assert "in double inside, since kernel" in found["verdict"]


def test_a_pass_says_if_it_is_not_checked_against_double(digits):
    found = digits(f"y = {BENIGN}\n{SAVE}", "--file r.npy --tolerance 1e-5", driver=FAULTY,
                   faults={"FAULT_NO_DOUBLE": "1"})
    assert any("not checked against double" in note for note in found["notes"])


def test_a_pass_makes_no_claim_for_a_flag_that_no_run_moves(digits, tmp_path, page):
    """Each sum passes through a buffer, so double inside the kernels leaves the flag wrong too."""
    found = digits(f"""
is_close = np.allclose(apply("v - 1e3f", apply("v + 1e3f")), START, 1e-7, 0)
print(f"close {{is_close:d}}")
np.savez("r.npz", {BENIGN}, [int(is_close)], [int(is_close)] * 8 + [*{BENIGN}])
""", "--file r.npz --tolerance 1e-5 --html page.html")
    assert re.match("Taken as constant.*: 0 in line 1", found["outputs"][0]["notes"][0])
    assert [output["constants"] for output in found["outputs"]] == [1, 0, 1, 8]
    assert found["stdout"].count("It meets") == 2
    assert "apart from 10 taken as constant" in found["verdict"]
    page.get((tmp_path / "page.html").as_uri())
    cells = [cell.text for cell in page.find_elements("tag name", "td")]
    assert cells.count("meets") == cells.count("taken as constant") == 2


def test_one_minus_an_error_does_not_meet_a_tolerance_below_that_error(digits):
    """Without rounding, the score is 1."""
    code = """
error = abs(apply("v * v") / START.astype(float) ** 2 - 1).mean()
print(f"score {1 - error:.12f}")
print(error, file=sys.stderr)
"""
    error = own_error(digits(code, "--tolerance 1e-5"))
    output, = digits(code, f"--tolerance {0.99 * error}", 3, runs=8)["outputs"]
    assert "norm of errors" in doubts_of(output) and output["largest_move"] < error


def test_a_mean_of_results_that_all_round_to_a_tie_does_not_meet_below_its_error(digits):
    found = digits("""
from fractions import Fraction
x = F((np.arange(129, 255, 2) + 0.5) / 255)
mean = apply("rint(v)", apply("v * 255", x)).mean()
print(f"mean {mean:.6f}")
print(1 - sum(round(Fraction(float(v)) * 255) for v in x) / len(x) / mean, file=sys.stderr)
""", "--tolerance 4e-3", 3, runs=8)
    assert own_error(found) > 4e-3 > found["outputs"][0]["largest_move"]


@pytest.mark.parametrize("driver, expression, kind", [
    (POCL, "v; half* h = (half*)&v; vstore_half(v, 0, h); x[i] = vload_half(0, h)", "float"),
    pytest.param(["--icd", INTEL_LIBRARY], "v * 0.6171875h / 0.6171875h", "half", marks=needs_intel)
], ids=["store", "arithmetic"])
def test_the_error_of_a_round_trip_through_half_gets_no_wrong_verdict(
        digits, tmp_path, driver, expression, kind):
    """Without any rounding, each output is zero."""
    # Intel's runtime needs a newer C++ library than the one that NumPy would load first.
    on_intel = {"HOST_PLATFORM": "Intel",
                "LD_PRELOAD": str(INTEL_LIBRARY.parents[1] / "libstdc++.so.6")}
    found = digits(f"""
start = START.astype(np.{"float16" if kind == "half" else "float32"})
x = buffer(start)
build('''#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global {kind}* x) {{
  size_t i = get_global_id(0); {kind} v = x[i]; x[i] = {expression};
}}''').k(queue, start.shape, None, x)
np.savez('r.npz', *abs(read(x, start).astype(float) - start).reshape(-1, 1, 2).max(2))
""", "--file r.npz --tolerance 0.3 --seed 1", (1, 3), runs=8, driver=driver,
                   faults=on_intel if kind == "half" else {})
    errors = np.concatenate(list(np.load(tmp_path / "r.npz").values()))
    verdicts = np.array(verdicts_in(found))
    assert errors.any() and "meets" not in verdicts[errors != 0]
    assert "misses" not in verdicts[errors == 0]
