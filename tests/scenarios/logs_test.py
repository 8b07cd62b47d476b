"""clprec compare --numbers."""

import pytest
from support import clprec, valid


@pytest.fixture
def logs(tmp_path):
    def run(a, b, more="--rtol 1e-3"):
        for name, text in (("a", a), ("b", b)):
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        done = clprec("compare a b --numbers --json -", more, status=(0, 1), cwd=tmp_path)
        found = valid(done, "compare")
        assert done.returncode == (1 if found["mismatches"] else 0)
        return found
    return run


@pytest.mark.parametrize("a, b, numbers", [
    ("step 1: energy=-1.50001e+00, t=2.5ms.\n", "step 1: energy=-1.5, t=2.5001ms.\n", 3),
    ("x    9.9999 |\n", "x   10.0001 |\n", 1),
    ("E = 0.15D+01 0.1000+101 1.5-100\n", "E = 1.5 1e100 1.5-100\n", 4),
    ("-1.5000-2.5000\n", "-1.5001-2.5001\n", 2),
    ("r 0x1.8p0 nan -inf info\n", "r 1.5 -nan -Infinity info\n", 3),
    ("x86 v1.2.3 0x7ffe done\r\nend", "x86 v1.2.3 0x7ffe done\nend\n", 0),
    ("mass......1.5 .5 2.\n", "mass......1.5001 0.5 2.0001\n", 3),
    ("é \u22121.5\n".encode("utf-16"), "é -1.5001\n", 1)])
def test_numbers_may_differ_within_the_tolerance(logs, a, b, numbers):
    found = logs(a, b)
    assert (found["mismatches"], found["elements"]) == (0, numbers)


@pytest.mark.parametrize("a, b, line, column", [
    ("ok\né 1.5 converged\n", "ok\né 1.5 diverged\n", 2, 7),
    ("a b 1\n", "a  b 1\n", 1, 3),
    ("run1000001\n", "run1000002\n", 1, 10),
    ("v 1.2.10000\n", "v 1.2.10001\n", 1, 11),
    ("1 2\n", "1 2 3\n", 1, 4),
    ("x 1.5\n", "x ***\n", 1, 3),
    ("1\n", "1\n\n", 2, 1)])
def test_the_text_between_them_may_not(logs, a, b, line, column):
    [first] = logs(a, b)["text"]["first"]
    assert (first["line"], first["column"]) == (line, column)


def test_a_wrong_number_is_given_with_its_line_and_column(logs):
    lines = [f"step {i} residual {1 / (i + 1):.9e}\n" for i in range(30000)]
    other = [*lines[:20000], "step 20000 residual 7.5\n", *lines[20001:]]
    found = logs("".join(lines), "".join(other))
    assert (found["mismatches"], found["text"]["differing_lines"]) == (1, 0)
    assert (found["worst"][0]["line"], found["worst"][0]["column"]) == (20001, 21)
    assert logs("x nan\n", "x 1\n", "--atol 1e300")["mismatches"] == 1
