"""clprec compare, against NumPy, on the files that NumPy writes."""

import numpy as np
import pytest
from support import clprec, valid


@pytest.fixture
def compare(tmp_path):
    def run(a, b, more="", status=(0, 1)):
        paths = []
        for name, array in (("a.npy", a), ("b.npy", b)):
            paths.append(tmp_path / name if isinstance(array, np.ndarray) else array)
            if isinstance(array, np.ndarray):
                np.save(paths[-1], array)
        done = clprec("compare", paths, more, "--json -", status=status)
        if status == 2:
            return done.stderr
        found = valid(done, "compare")
        assert done.returncode == {"pass": 0, "fail": 1, "unknown": 3}[found["verdict"]]
        assert (found["verdict"] == "fail") == (found["mismatches"] != 0)
        return found
    return run


def noisy(dtype, count=20000, seed=0):
    """Two results of one sum in two orders, some of which cancel."""
    terms = np.random.default_rng(seed).standard_normal((16, count)).astype(dtype)
    return np.cumsum(terms, 0, dtype)[-1], np.cumsum(terms[::-1], 0, dtype)[-1]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_the_figures_agree_with_numpy(compare, dtype):
    a, b = noisy(dtype)
    found = compare(a, b, "--ulp 2")
    signed = [x.view(f"i{dtype[1]}").astype(object) for x in (a, b)]
    order = [np.where(x < 0, -x - 2**(8 * int(dtype[1]) - 1), x) for x in signed]
    ulps = abs(order[0] - order[1])
    assert (found["differences"], found["mismatches"]) == ((ulps > 0).sum(), (ulps > 2).sum())
    assert (found["max_ulp"], found["worst_index"]) == (float(ulps.max()), ulps.argmax())
    assert found["histogram"][2] == {"up_to": 4, "count": ((ulps > 2) & (ulps <= 4)).sum()}
    a, b = a.astype("f8"), b.astype("f8")
    assert found["normwise_error"] == pytest.approx(np.linalg.norm(a - b) / np.linalg.norm(b))
    assert found["pattern"] == "noise"


def test_the_smallest_tolerances_pass_and_no_smaller_ones(compare):
    a, b = noisy("f4")
    passing = compare(a, b, status=1)["passing"]
    assert set(passing) == {"ulp", "rtol", "atol"}
    for name, value in passing.items():
        compare(a, b, f"--{name} {value}", 0)
        compare(a, b, f"--{name} {value * 0.98}", 1)
    close = np.isclose(a.astype("f8"), b.astype("f8"), rtol=1e-7, atol=2e-7)
    assert compare(a, b, "--rtol 1e-7 --atol 2e-7")["mismatches"] == (~close).sum()


def test_outliers_are_told_from_noise_and_from_another_result(compare):
    a, b = noisy("f4")
    a[[5, 900]] += 0.5
    assert [compare(a, b)[key] for key in ("pattern", "outliers")] == ["outliers", 2]
    a = b.copy()
    a.view("u4")[abs(b).argmax()] ^= 1 << 9
    assert compare(a, b)["pattern"] == "outliers"
    assert compare(noisy("f4", seed=1)[0], b)["pattern"] == "gross"
    q = np.linalg.qr(np.random.default_rng(1).random((40, 40)))[0]
    assert compare(q.astype("f4") @ q.astype("f4").T, q @ q.T)["pattern"] == "noise"
    assert compare(b, b, status=0)["pattern"] == "identical"


def test_nan_infinity_and_signed_zero(compare):
    same = compare(np.float32([np.nan, np.inf, -0.0]), np.float32([-np.nan, np.inf, 0]), status=0)
    assert (same["zero_signs"], same["worst_index"]) == (1, None)
    a, b = np.float32([1, np.nan, np.inf, -np.inf]), np.float32([1, 1, 3.4028235e38, np.inf])
    found = compare(a, b, "--ulp 1e30 --atol 1e300", 1)
    assert (found["mismatches"], found["worst_index"], found["passing"]) == (3, 1, None)
    assert compare(np.float32([1e-45]), np.float32([-1e-45]))["max_ulp"] == 2
    assert compare(np.float64([1e300, 1e-300]), np.float64([2e300, 0]))["normwise_error"] == 0.5


@pytest.mark.parametrize("dtype", ["<f2", ">f2", ">f4", ">f8", "|i1", "|u1", ">i2", "<u4", ">i8"])
def test_every_type_byte_order_and_layout_reads_row_by_row(compare, tmp_path, dtype):
    values = np.random.default_rng(1).integers(0 if "u" in dtype else -99, 99, (7, 50, 31))
    stored = np.asfortranarray(values.astype(dtype))
    assert compare(stored, values.astype("f8"), status=0)["shape"] == [7, 50, 31]
    values.astype("f4").tofile(tmp_path / "raw")
    compare(f"{tmp_path}/raw:float", stored, status=0)


def test_shapes_that_differ_are_an_error(compare, tmp_path):
    values = np.arange(6.0)
    assert "2 x 3" in compare(values.reshape(2, 3), values.reshape(3, 2), status=2)
    np.savetxt(tmp_path / "long.txt", np.arange(20000.0))
    assert "is 20000, and" in compare(tmp_path / "long.txt", values, status=2)
    compare(values.reshape(6, 1), values, status=0)


def test_text_with_too_few_digits_is_noticed(compare, tmp_path):
    a, _ = noisy("f4")
    for form, too_few in (("%.6f", True), ("%.3f", True), ("%.5e", True), ("%.9g", False)):
        np.savetxt(tmp_path / "a.txt", a, form)
        found = compare(tmp_path / "a.txt", a, status=int(too_few))
        assert (found["too_few_digits"], found["outliers"]) == (too_few, 0)


def test_a_third_array_says_which_is_closer(compare, tmp_path):
    exact = np.random.default_rng(2).random(100)
    np.save(tmp_path / "exact.npy", exact)
    found = compare(exact.astype("f2").astype("f4"), exact.astype("f4"),
                    f"--reference {tmp_path}/exact.npy")
    assert (found["reference"]["closer"], found["reference"]["a_closer"]) == ("b", 0)


def changed(values, where, by):
    values = values.copy()
    values[where] = by(values[where])
    return values


def test_a_bias_or_a_structure_is_never_called_noise(compare):
    a, b = noisy("f4")
    rng = np.random.default_rng(3)
    wide = (10 ** rng.uniform(-12, 0, 5000)).astype("f4")
    wobble = (1 + 1e-4 * rng.standard_normal(b.size)).astype("f4")
    for pattern, first, second in [
            ("biased", b * np.float32(1.0001), b),
            ("biased", a * np.float32(1 + 2**-23), b),
            ("biased", a + np.float32(3e-7), b),
            ("outliers", changed(b, abs(b) < 5e-4, np.zeros_like), b),
            ("zeroed", changed(wide, wide < 1e-11, np.zeros_like), wide),
            ("structured", changed(b, slice(3, None, 4), lambda _: a[3::4]), b),
            ("structured", changed(b, slice(100, 900), lambda _: a[100:900]), b),
            ("structured", b + np.float32(2e-6 * np.sin(np.arange(b.size) * np.pi / 500)), b),
            ("unknown", b * wobble, b),
            ("unknown", b[:5] * np.float32(1.0001), b[:5]),
            ("unknown", changed(wide, wide < 1e-11, lambda x: x * wobble[:x.size] ** 100), wide)]:
        assert compare(first, second)["pattern"] == pattern


def test_true_rounding_noise_is_called_so(compare):
    for seed in range(8):
        for dtype in ("f2", "f4", "f8"):
            assert compare(*noisy(dtype, 5000, seed))["pattern"] == "noise"


def test_no_cause_is_claimed_for_an_ill_conditioned_solve(tmp_path):
    hilbert = 1 / (np.arange(11)[:, None] + np.arange(11) + 1)
    np.save(tmp_path / "a", np.append(np.linalg.solve(hilbert, hilbert.sum(1)), np.ones(400)))
    np.save(tmp_path / "b", np.ones(411))
    shown = " ".join(clprec("compare a.npy b.npy", status=1, cwd=tmp_path).stdout.split())
    assert "race" not in shown and "noise" not in shown and "'clprec kernel'" in shown


def test_a_pass_says_what_it_does_not_cover(compare):
    x = np.float64([1, 2, 3])
    assert compare(x, x, status=0)["conclusion"] == "PASS: all are within 0 ulp"
    assert compare(x, x + 1e-4, "--type half", 0)["conclusion"].endswith(
        "once rounded to half, but unrounded, they differ by up to 1.00e-04")
    assert "once rounded to float" in compare(x.astype("f4"), x + 1e-9, status=0)["conclusion"]
    x[:2] = np.nan
    assert "2 are NaN in both" in compare(x, x, status=0)["conclusion"]
    assert "every value is NaN" in compare(x[:2], x[:2], status=3)["conclusion"]
    assert "no numbers" in compare(x[:0], x[:0], status=2)


@pytest.mark.parametrize("name, bits, huge", [("half", 10, 2.0**20), ("float", 23, 2.0**200)])
def test_values_that_overflow_the_type_are_not_all_equal(compare, name, bits, huge):
    a = np.float64([huge])
    assert compare(a, 2 * a, f"--type {name}", 1)["max_ulp"] == 2**bits
    assert compare(-a, -a * (1 + 2.0**-bits), f"--type {name} --ulp 1", 0)["max_ulp"] == 1
    largest = np.float64([np.finfo({"half": "f2", "float": "f4"}[name]).max])
    compare(largest, a, f"--type {name} --ulp 4", 1)


@pytest.mark.parametrize("a, b, limit", [
    ("Energy 5.3\nx,y\n1,2\n", "Energy 7.1\nx,y\n1,2\n", "the titles differ"),
    (",x\n5,1\n", ",x\n7,1\n", "a first column without a name"),
    ("x,y\n1,2\n", "u,v\n1,2\n", "the headers differ"),
    ("0.100000000000000000001\n", "0.100000000000000000002\n", "beyond those of a double")])
def test_a_pass_names_the_text_that_it_left_out(compare, tmp_path, a, b, limit):
    (tmp_path / "a").write_text(a)
    (tmp_path / "b").write_text(b)
    assert limit in compare(tmp_path / "a", tmp_path / "b", status=0)["conclusion"]


def test_doubles_with_the_accuracy_of_float_are_recognised(compare):
    x = np.linspace(-3, 8, 200)
    exact = 1 / (1 + np.exp(-x))
    for spoilt in (1 / (1 + np.exp(-x.astype("f4")).astype("f8")), exact.astype("f4").astype("f8"),
                   exact * float(np.float32(0.1)) * 10):
        found = compare(spoilt, exact)
        assert (found["pattern"], found["outliers"]) == ("float-accuracy", 0)
    one_off, one_wrong = exact.copy(), exact.astype("f4").astype("f8")
    one_off[7] *= 1 + 1e-7
    one_wrong[7] *= 1.01
    for other in (one_off, one_wrong, exact * (1 + 1e-12), exact * 1.001, exact.astype("f4") * 1):
        assert compare(other, exact)["pattern"] != "float-accuracy"


def test_against_a_reference_of_zeros_the_error_is_called_absolute(compare, tmp_path):
    np.save(tmp_path / "zeros.npy", np.zeros(2))
    found = compare(np.array([3.0, 4]), np.array([0, 1.0]), f"--reference {tmp_path}/zeros.npy")
    assert (found["reference"]["absolute"], found["reference"]["a_normwise_error"]) == (True, 5)
    shown = clprec("compare a.npy zeros.npy --reference zeros.npy", cwd=tmp_path, status=1).stdout
    assert "5.0e+00 absolute" in shown and "norm-wise" not in shown
