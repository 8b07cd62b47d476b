"""The rewritings that advise tries, and the tails in which they help."""

import mpmath
import pytest
from support import FAULTY, clprec, valid

GELU = "0.5*x*(1+tanh(0.7978845608*(x+0.044715*x*x*x)))"


def advise(formula, span, status):
    done = clprec("advise", [formula], FAULTY, f"--range x={span} --tolerance 1e-4 --samples 1024",
                  "--json -", status=status)
    document = valid(done, "advise")
    return document["conclusion"], document["devices"][0]


@pytest.mark.parametrize("formula, span, as_written, cure, is_tail", [
    (GELU, "-9:10", "none", "2 / (1 + exp(-2 * (", True),
    ("0.5*x*(1+erf(x*M_SQRT1_2))", "-6:6", "double", "erfc(-(x*M_SQRT1_2))", True),
    ("log(exp(x) + 1)", "-60:200", "none", "fmax(x, 0) + log1p(exp(-fabs(x)))", False),
    ("(1 - tanh(x)) * (1 - erf(x/4))", "0:20", "none", ", and '1 - ", True),
])
def test_the_last_line_names_a_rewriting_with_which_float_passes(formula, span, as_written, cure,
                                                                 is_tail):
    conclusion, device = advise(formula, span, 1 if as_written == "none" else 0)
    assert conclusion.startswith("Float meets 0.0001") and cure in conclusion
    assert "root" not in conclusion and ("in a tail" in conclusion) == is_tail
    assert device["recommendation"] == as_written
    rewritten = device["types"]["float"]["rewritten"]
    assert advise(rewritten, span, 0)[1]["recommendation"] == "float"
    names = {**vars(mpmath), "fmax": max, "M_SQRT1_2": 0.5**0.5, "x": mpmath.mpf(-1.25)}
    assert mpmath.almosteq(eval(rewritten, names), eval(formula, names), 1e-12)


@pytest.mark.parametrize("formula, span, is_tail", [
    ("1 - x/sqrt(1 + x*x)", "0:1e9", True),
    ("x - sin(x)", "1e-9:1", False),
    ("exp(-x) - 0.25", "0:9", False),
])
def test_a_tail_is_told_from_a_root(formula, span, is_tail):
    conclusion, device = advise(formula, span, (0, 1))
    assert device["types"]["float"]["tail"] == is_tail == ("in a tail" in conclusion)
