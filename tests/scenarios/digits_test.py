"""clprec digits, on small programs whose true errors are known from NumPy in double."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from digits_support import BENIGN, CANCELS, START, counting_runs, is_near, own_error, verdicts_in
from support import CLPREC, FAULTY, HOSTILE, POCL, clprec


def test_a_difference_on_the_host_is_seen_in_text_and_array(digits, tmp_path):
    found = digits("""
import time
e = apply("1000 + v * v", F([0.3, 0.3 + 1 / 1024]))
print("force", (e[1] - e[0]) * 1024, "after", time.process_time(), "of 2 steps")
np.savez("r.npz", bad=e[1:] - e[:1], good=e)
open("count", "a").write(sys.stdin.read())
""", "--tolerance 1e-6 --file r.npz", 1, runs=8, input="x")
    printed, bad, good = found["outputs"]
    assert [o["name"] for o in found["outputs"]] == ["stdout", "r.npz:bad", "r.npz:good"]
    assert is_near(printed, 6.4e-2) and is_near(bad, 6.4e-2) and printed["set_aside"] == 1
    assert [o["as_written"] for o in found["outputs"]] == ["misses", "misses", "meets"]
    assert 6.5 < good["digits"] < 7.3 and found["rewriting"] == "plain-bits"
    assert [p["text"] for p in printed["text"][0]["parts"] if p["mark"] == "doubtful"] == ["5625"]
    assert "force 0.5625" in found["stdout"] and "99.6%" in found["stdout"]
    usual, further = map(int, re.findall(r"\d+", found["stderr"].splitlines()[0]))
    assert usual == 19 <= found["runs"] <= usual + further
    assert (tmp_path / "count").read_text() == "x" * found["runs"]
    assert np.load(tmp_path / "r.npz")["bad"][0] * 1024 == 0.5625


OPERATIONS = {"x + y": np.add, "x - 3 * y": lambda x, y: x - 3 * y, "x * y": np.multiply,
              "x / y": np.divide, "fma(x, y, x)": lambda x, y: x * y + x,
              "sqrt(x)": lambda x, y: np.sqrt(x), "exp(x)": lambda x, y: np.exp(x),
              "(x *= y, x)": np.multiply}


def test_each_operation_stays_beside_its_exact_value_and_has_it_as_its_mean(digits, tmp_path):
    body = "".join(f"{{ float4 x = vload4(i, a), y = vload4(63 - i, a); "
                   f"vstore4({e}, {64 * n} + i, b); }}" for n, e in enumerate(OPERATIONS))
    digits(f"""
like = np.zeros(({len(OPERATIONS)}, 256), F)
b = buffer(like)
launch("global float* a, global float* b", {body!r}, 64, buffer(START), b)
read(b, like).tofile("r.bin")
open("all.bin", "ab").write(read(b, like).tobytes())
""", "--file r.bin:float", runs=8)
    runs = np.fromfile(tmp_path / "all.bin", np.float32).reshape(-1, len(OPERATIONS), 256)
    y = START.reshape(64, 4)[::-1].ravel()
    for n, exact in enumerate(f(START, y) for f in OPERATIONS.values()):
        plain, at_random = runs[0, n], runs[3:11, n]
        errors = (at_random - exact) / np.spacing(abs(plain))
        assert abs(errors).max() <= 2 and abs(errors.mean()) < 0.05
        assert abs(errors.mean(axis=0)).mean() < 0.15
        assert ((at_random != plain).any(axis=0) == (plain != exact)).all()


@pytest.mark.slow_cases
@pytest.mark.parametrize("code, truth", [
    ("x = F(np.linspace(1e-4, 1e-3, 64)); r = apply('1 - cos(v)', x)", 1),
    ("r = apply('0; for (int k = 0; k < 100000; ++k) x[i] += 0.1f', F([0]))", 1.44e-4),
    ("r = apply('v / sqrt(v * v + v)', F([1e20]))", 1),
    ("r = apply('v; half* h = (half*)&v; vstore_half(v, 0, h); x[i] = vload_half(0, h)')", 4.5e-4),
    ("r = apply('(v + 1e9) - 1e9', np.array([0.1]), 'double')", 2.4e-7),
    ("import memory; a, b = memory.image(cl.channel_type.FLOAT, hostbuf=memory.PIXELS), "
     "memory.image(cl.channel_type.FLOAT)\n"
     "memory.image_filter('(v + 1e3f) - 1e3f')(a, b); r = memory.pixels(b)", 1.4e-4),
    ("r = cl.fsvm_empty(context, 256, F); r[:] = START\n"
     "launch('global float* x', 'x[i] = (x[i] + 1e3f) - 1e3f;', 256, cl.SVM(r)); queue.finish()",
     1.4e-4)],
    ids=["built-in", "biased sum", "overflow", "half", "double", "image", "shared memory"])
def test_the_estimate_is_near_the_true_error(digits, code, truth):
    found = digits(code + "\nnp.save('r.npy', r)", "--file r.npy --tolerance 1e-8", 1)
    assert is_near(found["outputs"][0], truth)


def test_long_sums_round_without_bias(digits, tmp_path):
    """Each sum's losses have one sign for long, and then the other."""
    firsts, count = np.float32([290, 37, 100, 11.3]), 2**20
    digits(f"""
r = apply("0; for (int k = 0; k < {count}; ++k) x[i] += v + (k * 7 & 63) / 64.f",
          F({firsts.tolist()}))
print(*r)
open("all.bin", "ab").write(r.tobytes())
""")
    terms = firsts[:, None] + np.arange(64, dtype=np.float32) / np.float32(64)
    errors = np.fromfile(tmp_path / "all.bin", np.float32).reshape(-1, 4)[:5] / (
        count * terms.mean(axis=1, dtype=float)) - 1
    assert (abs(errors[3:5]) < 0.2 * abs(errors[0]) + 5e-5).all() and abs(errors[0]).max() > 1e-3


ABSORBED = ["(sqrt(1 + v) - 1) / v", "(cbrt(8 + v) - 2) / v", "1000 * pow(1 + v, 1 / v)",
            "((3 + v) * (3 + v) - 6) - 3", "((1.7f + v) - 1.7f) / v", "((-1.7f - v) + 1.7f) / v",
            "((1000.1f + 2 * v) - (1000.1f + v)) / v", "(cos(v) - 1) / (v * v)",
            "(v - sin(v)) / v / v / v"]


def test_a_tiny_loss_that_is_magnified_shows(digits):
    found = digits(f"""
x = buffer(np.full({len(ABSORBED)}, 1e-10, F))
launch("global float* x", "float v = x[0];" + "".join(
    f"x[{{n}}] = {{e}};" for n, e in enumerate({ABSORBED})), 1, x)
np.savez("r.npz", *read(x, np.zeros({len(ABSORBED)}, F))[:, None])
""", "--file r.npz --tolerance 1e-4", 1, runs=8)
    assert [o["largest_move"] is None or o["largest_move"] > 0.5
            for o in found["outputs"]] == [True] * len(ABSORBED)


def test_a_miss_is_of_the_plain_result_and_not_of_the_random_ones(digits):
    """The host magnifies the rounding of each product, which random rounding moves by an ulp."""
    exact = START[:96] * START[96:192]
    near = exact * (1 - 2e-3)
    found = digits(f"""
x = buffer(START)
launch("global float* x", "x[i] *= x[i + 96];", 96, x)
np.savez("r.npz", *(read(x, START)[:96] - {near.tolist()})[:, None])
""", "--file r.npz --tolerance 5e-6", 1, runs=8)
    truths = abs(np.float32(exact) - exact) / (exact - near)
    misses = np.array(verdicts_in(found)) == "misses"
    estimates = np.array([o["error"] for o in found["outputs"]])
    assert ((truths <= 5e-6) & (estimates > 1e-5)).sum() >= 8
    assert not misses[truths <= 5e-6].any() and misses[truths > 2e-5].mean() > 0.5


def each_of(expressions, x, kind="float"):
    """Code that saves in r.npz what each expression of v gives for the NumPy expression x."""
    body = f"{kind} v = x[i];" + "".join(f"y[{n} * get_global_size(0) + i] = {expression};"
                                         for n, expression in enumerate(expressions))
    return f"""
x = np.array({x}, {"F" if kind == "float" else "float"})
like = np.zeros(({len(expressions)}, len(x)), x.dtype)
y = buffer(like)
launch("global {kind}* x, global {kind}* y", {body!r}, len(x), buffer(x), y)
np.savez("r.npz", *read(y, like))
"""


@pytest.mark.parametrize("kind, large", [("float", "0x1p14f"), ("double", "0x1p43")])
def test_a_built_in_that_cancels_shows_what_it_loses(digits, tmp_path, kind, large):
    """The exact result of each is v."""
    found = digits(each_of([f"mix({large}, v, ({kind})1)",
                            f"mix(({kind}2)({large}), ({kind}2)(v), ({kind})1).y",
                            f"dot(({kind}4)({large}, v, -{large}, 0), ({kind}4)(1))",
                            f"dot(({kind}3)({large}, v, -{large}), ({kind}3)(1))"],
                           "START", kind), "--file r.npz --tolerance 1e-5", (1, 3), runs=8)
    for output, values in zip(found["outputs"], np.load(tmp_path / "r.npz").values()):
        truth = abs(values / START - 1).max()
        assert output["largest_move"] > 1e-3
        assert output["as_written"] == ("misses" if truth > 1e-5 else "unknown")


def absorbed_losses(count):
    """Code that computes y = 0.3046875 * x + 1 in two steps, for factors whose product loses less
    than an eighth of an ulp, and whose sum is then exact. `exact` has the true values."""
    factors = np.random.default_rng(1).uniform(0.2, 0.8, 4096).astype(np.float32)
    products = factors * np.float32(0.3046875)
    losses = abs(products - factors.astype(float) * 0.3046875) / np.spacing(products)
    is_sum_exact = products + np.float32(1) == products.astype(float) + 1
    chosen = factors[(losses > 1 / 32) & (losses < 1 / 8) & is_sum_exact][:count]
    return f"""
start = F({chosen.tolist()})
exact = start.astype(float) * 0.3046875 + 1
x = buffer(start)
launch("global float* x", "float product = x[i] * 0.3046875f; x[i] = product + 1;", {count}, x)
y = read(x, start).astype(float)
"""


@pytest.mark.parametrize("ending, tolerance", [
    ("np.savez('r.npz', *y[:, None])", 1e-10),
    ("np.savez('r.npz', *y[:, None]); assert abs(y - exact).max() < 1e-6", 1e-10),
    ("np.savez('r.npz', *apply('v * 0.7f', F(y - exact + 2**-16))[:, None])", 1e-6),
    ("np.savez('r.npz', *np.floor((y - exact) * 2**40)[:, None])", 1e-3),
    ("for k, v in enumerate(y - exact + 2**-16):\n  open(f'{k}.txt', 'w').write(f'{v:.5e}')", 1e-5)
], ids=["alone", "self-check", "later rounding", "whole numbers", "few digits"])
def test_a_tiny_loss_that_a_later_sum_absorbs_is_not_said_to_meet(digits, ending, tolerance):
    files = ["r.npz"] if "npz" in ending else [f"{k}.txt" for k in range(16)]
    found = digits(absorbed_losses(16) + ending,
                   f"--file {' --file '.join(files)} --tolerance {tolerance}", (1, 3), runs=8)
    assert min(output["largest_move"] for output in found["outputs"]) < tolerance
    assert "meets" not in verdicts_in(found) and "may hide" in found["stdout"]


def test_a_smoothstep_in_double_with_the_digits_of_a_float_misses(digits):
    """NVIDIA's driver has such a one, which OpenCL allows."""
    code = each_of(["smoothstep(0.125, 1.5, v)", "smoothstep(0.125, 0.5, (double2)(v)).y"],
                   "START", "double")
    assert verdicts_in(digits(code, "--file r.npz --tolerance 1e-12")) == ["meets"] * 2
    in_float = "".join(f"""__attribute__((overloadable)) {t} other(double a, double b, {t} x) {{
        return smoothstep(a, b, x) * (1 + 0x1p-24); }}""" for t in ["double", "double2"])
    in_float += "\n#undef smoothstep\n#define smoothstep other"
    found = digits(code, "--file r.npz --tolerance 1e-12", 1, driver=FAULTY,
                   faults={"FAULT_PRELUDE": in_float})
    assert verdicts_in(found) == ["misses"] * 2


def test_a_cross_product_rounds_to_its_exact_value(digits, tmp_path):
    digits("""
x = buffer(START)
launch("global float* x", "float4 a = vload4(2 * i, x), b = vload4(2 * i + 1, x);"
       "vstore4(cross(a, b), 2 * i, x); vstore4((float4)(cross(a.xyz, b.xyz), 0), 2 * i + 1, x);",
       32, x)
np.save("r.npy", read(x, START))
open("all.bin", "ab").write(read(x, START).tobytes())
""", "--file r.npy")
    a, b = START.reshape(32, 2, 4)[:, :, :3].transpose(1, 0, 2)
    runs = np.fromfile(tmp_path / "all.bin", np.float32).reshape(-1, 32, 2, 4)[:5]
    assert abs(runs[..., :3] - np.cross(a, b)[:, None]).max() < 4e-7 and not runs[..., 3].any()
    assert (runs[4] != runs[0]).any()


@pytest.mark.parametrize("expressions, kind", [
    (["(int)(v * 0.1f)", "(uchar)(v / 255.0f * 255.0f)", "floor(v * 0.2f)"], "float"),
    (["sqrt((v / 7) * (v / 7)) - v / 7", "1 + acos(fmin(v / 7 / sqrt((v / 7) * (v / 7)), 1.f))",
      "1 + pow(exp(-500 - v), 0.05f)", "1 + pow(exp(500 + v), -0.05f)"], "float"),
    (["1e-12 + (1 - cos(v * 1e-13))", "1e-12 + (1 - tanh(v + 25.1))"], "double")],
    ids=["edge of a jump", "identity and range", "limit"])
def test_what_only_random_rounding_spoils_is_no_miss(digits, expressions, kind):
    """As written, each errs by less than 1e-8."""
    found = digits(each_of(expressions, "range(1, 201)", kind), "--file r.npz --tolerance 1e-7", 3,
                   runs=8)
    assert verdicts_in(found) == ["unknown"] * len(expressions)


def test_a_mean_of_exact_results_on_edges_is_no_miss(digits):
    found = digits("""
levels = F(np.arange(4096) % 255 + 1)
back = apply("(uchar)(mix(v / 255, v / 255, 0.25f) * 255)", levels)
print("%.8f" % (back.mean(dtype=float) / 3))
print((back != levels).mean(), file=sys.stderr)
""", "--tolerance 1e-5", 3, runs=8)
    assert own_error(found) == 0 and found["outputs"][0]["error"] > 1e-4


def test_zeros_that_have_lost_their_digits_miss(digits):
    found = digits(each_of(["(1e8f + 4 * v) - 1e8f", "(v + v * 1e-10f) - v",
                            "1 - cos(v * 1e-5f)", "v * 1e-30f * 1e-30f * 1e30f"], "START"),
                   "--file r.npz --tolerance 1e-2", 1, runs=8)
    assert verdicts_in(found) == ["misses"] * 4


def test_a_norm_of_errors_does_not_miss_by_the_errors_of_the_random_runs(digits):
    """The exact value is 1. Rounding to nearest undoes most of the first rounding here."""
    errors = np.float32(np.float32(START) / np.float32(3)) * np.float32(3) / START - 1
    truth = 1e8 * (errors**2).sum()
    found = digits("errors = apply('v / 3 * 3') / START.astype(float) - 1\n"
                   "np.save('r.npy', [1 + 1e8 * (errors**2).sum()])",
                   f"--file r.npy --tolerance {1.1 * truth}", 3, runs=8)
    assert found["outputs"][0]["error"] > 1.5 * truth and "may be within it" in found["verdict"]


def test_a_store_beyond_the_range_of_half_meets_only_if_it_does_no_harm(digits):
    place = "0, (global half*)(x + i)"
    ways = [("_rtz", "{}"), ("_rtn", "{}"), ("", "1 / {}"), ("", "1 + exp(-{})")]
    stores = [f"(vstore_half{mode}(v * 1e6f, {place}), {use.format(f'vload_half({place})')})"
              for mode, use in ways]
    found = digits(each_of(stores, "START"), "--file r.npz --tolerance 1e-2", (1, 3), runs=8)
    assert [verdict == "meets" for verdict in verdicts_in(found)] == [False, False, False, True]


def test_the_runs_use_the_build_that_has_passed_the_check(digits):
    """This driver doubles the result of a rewritten kernel, unless it does not optimise."""
    doubles = {"FAULT_REPLACE": "const float plain = x * y",
               "FAULT_BY": "x *= 1 + IS_OPTIMISED; const float plain = x * y"}
    found = digits("np.save('r.npy', apply('v * v'))", "--file r.npy --tolerance 1e-5",
                   driver=FAULTY, faults=doubles)
    assert found["rewriting"] == "strict-bits"


def test_a_tiny_loss_that_does_no_harm_is_no_miss(digits):
    found = digits("np.save('r.npy', apply('1.5f + ((1 - v) - 1) * 1e4f', F([1e-11])))",
                   "--file r.npy --tolerance 1e-4", 3)
    assert "may be far smaller" in found["verdict"]


@pytest.mark.slow_cases
@pytest.mark.parametrize("slope, factor, tolerance", [
    (2**-5, "0.2f", 1e-9), (2**-9 + 2**-19, "0.2f", 2e-6), (2**-9 + 2**-19, "fifth", 8e-6)],
    ids=["few bits", "literal", "argument"])
def test_an_output_that_is_exact_by_luck_does_not_miss(digits, tmp_path, slope, factor, tolerance):
    """The mean of five neighbours starts at its fixed point, and the plain run stays there."""
    digits(f"""
start = F(1 + np.arange(256) * {slope})
a, b = buffer(start), buffer(start)
mean = build('''kernel void mean(global const float* a, global float* b, float fifth) {{
  int i = get_global_id(0) + 2;
  b[i] = {factor} * (a[i - 2] + a[i + 2] + a[i - 1] + a[i + 1] + a[i]); }}''').mean
for _ in range(400):
    mean(queue, (252,), None, a, b, F(0.2))
    a, b = b, a
np.save("r.npy", read(a, start))
np.save("start.npy", start)
""", f"--file r.npy --tolerance {tolerance}", 3, runs=8)
    assert (np.load(tmp_path / "r.npy") == np.load(tmp_path / "start.npy")).all()


def test_a_result_never_crosses_a_power_of_two_that_the_exact_one_is_beyond(digits):
    expression = "1 + sqrt((1 + 1e-10f * v) - 1) + sqrt(1 - 1 / (1 + v / 1e9f))"
    found = digits(f"np.save('r.npy', apply({expression!r}))", "--file r.npy", (0, 3), runs=8)
    assert 0 < found["outputs"][0]["largest_move"] < 1e-2


def test_an_iteration_that_stalls_is_not_said_to_meet(digits, tmp_path):
    """Heat spreads along a warm rod. In float, each step gives nearly the same values again."""
    steps, start = 4000, np.float32(300 + 0.1 * np.sin(np.arange(256) * np.pi / 128))
    found = digits(f"""
a, b = buffer(F({start.tolist()})), buffer(START)
spread = build('''kernel void spread(global const float* a, global float* b) {{
  int i = get_global_id(0);
  b[i] = 0.25f * (a[(i + 255) % 256] + a[(i + 1) % 256]) + 0.5f * a[i]; }}''').spread
for _ in range({steps}):
    spread(queue, (256,), None, a, b)
    a, b = b, a
np.save("r.npy", read(a, START))
""", "--file r.npy --tolerance 1e-5", 3)
    exact = start.astype(float)
    for _ in range(steps):
        exact = 0.25 * (np.roll(exact, 1) + np.roll(exact, -1)) + 0.5 * exact
    truth = abs(np.load(tmp_path / "r.npy") / exact - 1).max()
    assert truth > 1e-5 and is_near(found["outputs"][0], truth) and "stalls" in found["verdict"]


STALLS = ["s += 1e-8 * v", "s = mix(s, s + v, 0x1p-27f)", "s += v / 7; s -= v / 7 * 0.9999999f",
          "s = hypot(s, v / 5e3f)", "s = sqrt(s * s + v * 3e-8f)"]


def test_no_kind_of_stall_is_said_to_meet(digits):
    found = digits(f"""
x = buffer(np.full({len(STALLS)}, 0.7, F))
launch("global float* x", "".join(
    "{{ float v = x[%d], s = 2 * v; for (int k = 0; k < 100000; ++k) {{ %s; }} x[%d] = s; }}"
    % (n, e, n) for n, e in enumerate({STALLS})), 1, x)
np.savez("r.npz", *read(x, np.zeros({len(STALLS)}, F))[:, None])
""", "--file r.npz --tolerance 1e-5", 3)
    assert [is_near(o, 5e-4) for o in found["outputs"]] == [True] * len(STALLS)


@pytest.mark.parametrize("check", ["", "; assert (a == b).all()"])
def test_a_program_that_relies_on_equal_results_does_not_fail(digits, check):
    found = digits(f"a, b = {BENIGN}, {BENIGN}; np.save('r.npy', abs(a - b)){check}",
                   "--file r.npy --tolerance 1e-6", 3)
    assert "equal values round differently" in found["verdict"]


@pytest.mark.parametrize("sampler, status", [("nearest", 0), ("linear", 3)])
def test_only_a_sampler_that_is_used_can_interpolate(digits, sampler, status):
    digits(f"""
import memory
x = buffer(START)
build('''enum {{ SMOOTH = CLK_FILTER_LINEAR }};
constant sampler_t nearest = CLK_FILTER_NEAREST, linear = CLK_ADDRESS_CLAMP | SMOOTH;
float at(read_only image2d_t a, sampler_t s) {{ return read_imagef(a, s, (float2)(1.3f)).x; }}
kernel void k(read_only image2d_t a, global float* x) {{ x[0] = at(a, {sampler}) / 3; }}''').k(
    queue, (1,), None, memory.image(cl.channel_type.FLOAT, hostbuf=memory.PIXELS), x)
np.save("r.npy", read(x, START))
""", "--file r.npy --tolerance 1e-5", status)


def test_a_device_without_double_gets_code_without_it(digits):
    found = digits("np.save('r.npy', apply('1 - cos(v / 64)'))",
                   "--file r.npy --tolerance 1e-6 --lines", 1, driver=FAULTY,
                   faults={"FAULT_NO_DOUBLE": "1", "FAULT_PRELUDE": "#define double no_such_type"})
    assert is_near(found["outputs"][0], 5e-3) and found["needs_double"] == "unknown"
    assert "lacks it" in found["conclusion"]


def test_an_atomic_sum_counts_though_its_order_changes(digits):
    found = digits("""
total = buffer(F([0]))
launch("volatile global float* total", '''for (int k = 0; k < 64; ++k) {
  union { uint bits; float value; } seen, next;
  do { seen.value = *total; next.value = seen.value + 0.1f + (i & 1); }
  while (atomic_cmpxchg((volatile global uint*)total, seen.bits, next.bits) != seen.bits); }''',
       8192, total)
print(read(total, F([0]))[0])
print(abs(read(total, F([0]))[0] / (0.6 * 64 * 8192) - 1), file=sys.stderr)
""", "--tolerance 1e-6", 1)
    assert is_near(found["outputs"][0], own_error(found))


@pytest.mark.parametrize("option, status", [("", 1), ("--exact-arguments", 0)])
def test_an_argument_that_the_host_rounded_moves(digits, option, status):
    found = digits("x = buffer(F([0]))\n"
                   "launch('global float* x, float a', 'x[0] = a - 0.3330078125f;',\n"
                   "       1, x, F(1 / 3))\n"
                   "print('%.12f' % read(x, F([0]))[0])", f"--tolerance 1e-7 {option}", status)
    assert status == 1 or "not the host's own" in found["verdict"]


@pytest.mark.parametrize("code, reason", [
    (f"print('%.3f' % {BENIGN}[0])", "too few digits"),
    ("print(apply('v / 3', np.random.rand(4).astype(F))[0])", "unseeded"),
    (f"print({BENIGN}[0]); sys.exit(4)", "exits with status 4"),
    (f"{BENIGN}; print('done')", "no number"),
    ("print(0.123456789)", "no launch"),
    (f"if not os.path.exists('kept'): open('kept', 'w').write(str({CANCELS}[0]))\n"
     f"print(open('kept').read(), {BENIGN}[0])", "only the first run"),
    (f"print({BENIGN}[0], apply('sqrt(-v)')[0])", "NaN"),
    ("import memory; memory.two_filters('HALF_FLOAT', 'NEAREST')", "image of halves"),
    ("x = F([0])\nwhile x[0] <= 1:\n  x = apply('v + 0.1f', x); print('step')\nprint(1)",
     "text changes|depend on")])
def test_what_cannot_be_told_is_unknown(digits, code, reason):
    found = digits(code, "--tolerance 0.9" if "halves" in reason else "--tolerance 1e-6", 3)
    assert any(part in found["verdict"] for part in reason.split("|"))


def test_a_cache_keeps_the_plain_binary_and_an_older_one_is_named(digits, tmp_path):
    code = f"""
if os.path.exists("cache"):
    made = cl.Program(context, context.devices, [open("cache", "rb").read()]).build()
else:
    made = build("kernel void third(global float* x) {{ x[0] /= 3; }}")
x = buffer(START)
made.third(queue, (1,), None, x)
open("cache", "wb").write(made.binaries[0])
print(read(x, START)[0], {BENIGN}[0])
"""
    assert digits(code, "--tolerance 1e-6")["unswapped"] == []
    assert b"clprec" not in (tmp_path / "cache").read_bytes()
    found = digits(code, "--tolerance 1e-6", 3)
    assert [kernel["kernel"] for kernel in found["unswapped"]] == ["third"]
    assert found["outputs"][0]["as_written"] == "unknown"


def test_a_rewriting_that_gives_other_bits_concludes_nothing(digits):
    found = digits(f"print({CANCELS}[0])", "--tolerance 1", 3, driver=FAULTY,
                   faults={"FAULT_REPLACE": "plain = x - y", "FAULT_BY": "plain = x - y + 1"})
    assert (found["rewriting"], found["outputs"]) == ("other-bits", [])


def test_the_errors_of_fast_math_count(digits):
    found = digits("""
x = buffer(START)
cl.Program(context, '''kernel void k(global float* x) {
  float big = x[0] * 1e4f, sum = big + x[1];
  x[2] = x[2] * 1e-4f + (x[1] - (sum - big)); }''').build("-cl-fast-relaxed-math").k(
    queue, (1,), None, x)
print(read(x, START)[2])
""", "--tolerance 1e-6", 1)
    assert found["rewriting"] == "strict-bits"


@pytest.mark.parametrize("action, words", [("sys.exit('it differs')", "status 1, after it says"),
                                           ("time.sleep(100)", "has not ended after")])
def test_a_run_that_fails_under_random_rounding_is_a_finding(digits, tmp_path, action, words):
    found = digits(f"""
r = {CANCELS}
np.save("r.npy", r)
if (r != START + F(1e3) - F(1e3)).any():
    {action}
""", "--file r.npy --time-limit 10", 1)
    assert words in found["failure"]
    assert (np.load(tmp_path / "r.npy") == np.float32(START) + np.float32(1e3) - 1000).all()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_file_holds_plain_results_after_an_interruption(program, tmp_path, stop):
    (tmp_path / "log.txt").write_text("earlier\n")
    words = program(f"""
r = {CANCELS}
print(r.sum(dtype=float), file=open("log.txt", "a"), flush=True)
if (r != START + F(1e3) - F(1e3)).any():
    print(os.getpid(), file=open("waiting", "w"), flush=True)
    time.sleep(100)
""")
    (tmp_path / "tmp").mkdir()
    process = subprocess.Popen([CLPREC, "digits", *POCL, "--file", "log.txt", *words], cwd=tmp_path,
                               stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": "tmp"})
    while not (tmp_path / "waiting").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(stop)
    process.communicate(timeout=30)
    plain = (np.float32(START) + np.float32(1e3) - 1000).sum(dtype=float)
    assert (tmp_path / "log.txt").read_text() == f"earlier\n{plain}\n"
    assert process.returncode == (3 if stop == signal.SIGINT else -stop)
    assert stop == signal.SIGKILL or not list((tmp_path / "tmp").iterdir())


SOLVER = """
open("solver.cl", "w").write('''kernel void smooth(global const float* x, global float* y) {
  int i = get_global_id(0);
  y[i] = 0.3f * x[i] + 0.7f * x[(i + 1) % 256];
}
kernel void relax(global float* x, global const float* y) {
  int i = get_global_id(0);
  float old = x[i] * 0.9f;
  x[i] = old + PLANTED;
}''')
solver = build("#define PLANTED {}\\n" + open("solver.cl").read())
x, y = buffer(START), buffer(START)
for _ in range(3):
    solver.smooth(queue, (256,), None, x, y)
    solver.relax(queue, (256,), None, x, y)
    scale = read(x, START).max()
np.save("r.npy", read(x, START) / scale)
"""


def test_a_planted_line_ranks_first_and_double_inside_cures_it(digits, tmp_path, page):
    code = SOLVER.replace("{}", "((y[i] + 1e3f) - 1e3f)") + f"print({HOSTILE!r}, scale)"
    found = digits(code, "--file r.npy --tolerance 2e-6 --lines --html page.html", 1)
    first = found["lines"][0]
    assert first["kernel"] == "relax" and first["line"] == 8 and first["file"].endswith("solver.cl")
    assert first["share"] > 0.99 and found["needs_double"] == "inside-kernels"
    assert found["trials"][0]["kernels"] == ["relax"] and found["trials"][0]["error"] < 1e-6
    assert "\x1b" not in found["stdout"]
    page.get((tmp_path / "page.html").as_uri())
    assert "<img src=x" in page.find_element("tag name", "main").text
    assert page.find_element("css selector", "h1 + #verdict").text == found["verdict"]
    assert found["devices"][0]["name"] in page.find_element("id", "devices").text
    assert page.find_element("css selector", "code .doubtful").text.isdigit()
    page.find_element("link text", "solver.cl:8").click()
    assert "old + PLANTED" in page.find_element("css selector", ":target").text


def test_a_number_that_changes_by_itself_late_gives_no_miss_and_no_ranking(digits):
    code = f"print('mean %.9f' % {BENIGN}.mean())" + counting_runs("free {0.5 + (run > 2)} GiB")
    found = digits(code, "--tolerance 1e-5 --lines", 3)
    assert verdicts_in(found) == ["meets"] and found["outputs"][0]["set_aside"] == 1
    assert found["lines"] == [] and found["needs_double"] == "unknown"
    assert "only the last run showed that 0.5 in line 2" in found["verdict"]


def test_a_clock_that_advances_amid_the_search_does_not_change_the_ranking(digits, tmp_path):
    code = f"np.save('r.npy', {CANCELS} + {BENIGN})"
    steady = digits(code + counting_runs("at 14:32"), "--file r.npy --lines")
    (tmp_path / "runs").unlink()
    # The search starts after 14 runs.
    found = digits(code + counting_runs("at 14:{32 + (run > 14)}"), "--file r.npy --lines")
    assert len(found["lines"]) == 2 and found["lines"] == steady["lines"]


def test_double_inside_is_not_called_enough_beside_a_hidden_loss(digits):
    code = absorbed_losses(16) + "np.savez('r.npz', *(y - exact + 2**-16)[:, None])"
    moves = [o["largest_move"] for o in digits(code, "--file r.npz", 3, runs=8)["outputs"]]
    code = absorbed_losses(16) + f"""
z = buffer(START)
build("kernel void cancel(global float* z) {{ z[0] = (z[0] + 1e3f) - 1e3f; }}").cancel(
    queue, (1,), None, z)
np.savez('r.npz', (y - exact + 2**-16)[[{moves.index(0)}]], read(z, START)[:1])"""
    found = digits(code, "--file r.npz --tolerance 1e-6 --lines", 1, runs=8)
    assert found["trials"][0]["kernels"] == ["cancel"] and len(found["trials"]) > 1
    assert found["needs_double"] != "inside-kernels"


def test_double_is_tried_beside_unused_functions_and_local_memory_is_named(digits):
    found = digits("""
x = buffer(START)
build('''float2 raised(float2 v) { return v + 1e3f; }
float2 unused(float2 v) { return raised(v); }
kernel void cancel(global float2* x, local float2* kept) {
  *kept = raised(x[get_global_id(0)]);
  x[get_global_id(0)] = *kept - 1e3f; }''').cancel(queue, (128,), (1,), x, cl.LocalMemory(8))
np.save("r.npy", read(x, START))""", "--file r.npy --tolerance 1e-6 --lines", 1)
    assert found["needs_double"] == "buffers" and "local arguments" in found["conclusion"]


def test_a_kernel_in_double_may_share_a_constant_and_a_function_with_one_in_float(digits):
    digits("""
x = buffer(START)
build('''constant float power = 2.4f;
float scaled(float v) { return v * 0.7f; }
kernel void unused(global float* x) { *x = powr(*x, 1 / power) + fmax(*x, scaled(*x) + 1); }
kernel void k(global float* x) { x[get_global_id(0)] = scaled(x[get_global_id(0)]); }
''').k(queue, START.shape, None, x)
np.save("r.npy", read(x, START))""", "--file r.npy --tolerance 1e-6")


def test_a_loss_in_a_buffer_needs_double_buffers(digits):
    found = digits("np.save('r.npy', apply('v - 1e3f', apply('v + 1e3f')))",
                   "--file r.npy --tolerance 1e-6 --lines", 1)
    assert found["needs_double"] == "buffers" and "v + 1e3f" in found["lines"][0]["text"]


def test_the_tolerance_for_any_device_holds_legal_results_and_no_others(digits, tmp_path):
    exact = np.tan(START) / 3
    np.save(tmp_path / "legal.npy", np.float32(exact * (1 + 5 * 2.0**-24)))
    np.save(tmp_path / "other-r.npy", np.float32(exact))
    np.save(tmp_path / "wrong.npy", np.float32(np.tan(START) * 0.3333))
    found = digits("np.save('r.npy', apply('tan(v) / 3'))",
                   "--file r.npy --reference legal.npy --reference r.npy=wrong.npy", 1)
    assert [r["verdict"] for r in found["reference"]] == ["rounding", "not-rounding"]
    output = found["outputs"][0]
    assert output["command"] in found["stdout"] and 1e-6 <= output["tolerance"]["rtol"] <= 5e-6
    command = shlex.split(output["command"])[1:]
    clprec(command, cwd=tmp_path)
    clprec(command[:-2], "wrong.npy r.npy", cwd=tmp_path, status=1)


def test_the_command_for_a_log_leaves_out_times_and_the_name_of_the_device(digits, tmp_path):
    found = digits(f"import time; print('On PoCL 3'); "
                   f"print('-x.', {BENIGN}[0], 'in', time.process_time(), 's.')", "--any-device")
    value = START[0] * 0.7 + 0.1
    command = shlex.split(found["outputs"][0]["command"])[1:]
    (tmp_path / "this.log").write_text(f"On PoCL 3\n-x. {value} in 0.25 s.\n")
    for other, status in [(f"On a GPU\nof 2 cores\n-x.  {value + 1e-8} in 7 s.\n", 0),
                          (f"On PoCL 3\n-x. {value + 1e-5} in 0.25 s.\n", 1), ("On PoCL 3\n", 1)]:
        (tmp_path / "other.log").write_text(other)
        clprec(command, cwd=tmp_path, status=status)


@pytest.mark.parametrize("options, cause", [
    ("--file missing.npy", "'missing.npy' is not written"),
    ("--file .", "regular file"),
    ("--file r.npy --reference r.npy", "would replace the reference"),
    ("--file r.npy --reference other=program.py", "neither stdout nor a --file"),
    ("--reference gone.log", "gone.log"),
    ("--file r.npy --json r.npy", "--file")])
def test_bad_usage_is_refused_and_loses_nothing(tmp_path, options, cause):
    (tmp_path / "r.npy").write_text("kept")
    (tmp_path / "program.py").write_text("print(1)")
    done = clprec("digits", POCL, options, "--", [sys.executable, "program.py"], status=2,
                  cwd=tmp_path)
    assert cause in done.stderr and (tmp_path / "r.npy").read_text() == "kept"
