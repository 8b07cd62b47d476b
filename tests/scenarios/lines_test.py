"""The ranking of lines, against kernels in which a line is really mended."""
import numpy as np
import pytest
from support import FAULTY

ARGUMENTS = "--local 64 --arg random:float:256:1:2 --arg out:float:256"


def test_a_line_ranks_by_what_mending_it_gains(kernel):
    body = """float v = x[i];
        float wave = 3 + sin(v * 1000.0f);
        float same = (v + 300.0f) - 300.0f;
        y[i] = wave + same;"""
    found = kernel(body, ARGUMENTS + " --lines")
    mends = {4: ("1000.0f", "1000.0"), 5: ("300.0f", "300.0")}
    assert [line["line"] for line in found["lines"][:2]] == list(mends)
    for line in found["lines"][:2]:
        mended = kernel(body.replace(*mends[line["line"]]), ARGUMENTS)["outputs"][0]["error"]
        assert line["mended_error"] == pytest.approx(mended, 0.01) and line["needs"] == []


def test_a_kernel_of_many_sites_has_the_errors_that_numpy_finds(kernel, tmp_path):
    x = np.linspace(1, 2, 256, dtype="f4")
    np.save(tmp_path / "x.npy", x)
    steps = ["v = (v + 4096.0f) - 4096.0f;" if n == 70 else "v = v * 0.75f + 1 / (1 + v);"
             for n in range(72)]

    def result(types):
        v = x.astype(types[0])
        for n in range(72):
            v = v.astype(types[n == 70])
            v = ((v + 4096) - 4096 if n == 70 else v * 0.75 + 1 / (1 + v)).astype(types[0])
        return v

    def error(*types):
        return np.max(abs(result(types) / result(("f8", "f8")) - 1))

    body = "#pragma OPENCL FP_CONTRACT OFF\nfloat v = x[i];\n" + "\n".join(steps) + "\ny[i] = v;"
    arguments = f"--local 64 --arg in:{tmp_path}/x.npy --arg out:float:256"
    plain, ranked = (kernel(f"{{\n{body} }}", arguments + more) for more in ("", " --lines"))
    for found in plain, ranked:
        assert found["outputs"][0]["error"] == pytest.approx(error("f4", "f4"), 1e-3)
    assert ranked["lines"][0]["text"] == steps[70]
    assert ranked["lines"][0]["mended_error"] == pytest.approx(error("f4", "f8"), 1e-3)


def test_a_variance_that_goes_negative_is_traced_to_its_two_lines(kernel):
    found = kernel("""float sum = 0, squares = 0;
        for (int j = 0; j < 16; ++j) sum += x[16 * i + j];
        for (int j = 0; j < 16; ++j) squares += x[16 * i + j] * x[16 * i + j];
        float mean = sum / 16;
        float variance = squares / 16 -
                         mean * mean;
        y[i] = rsqrt(variance + 1e-5f);""",
                   "--local 64 --arg random:float:16/item:1448:1450 --arg out:float:256 --lines",
                   (0, 1))
    first = found["lines"][0]
    assert (first["line"], first["how"], first["function"]) == (7, "cancellation", "k")
    assert first["text"] == "float variance = squares / 16 - mean * mean;"
    assert [line["line"] for line in first["needs"]] == [4, 5, 6] and first["mended_error"] < 1e-6
    [origin] = found["outputs"][0]["nonfinite_origins"]
    assert (origin["line"], origin["operation"], origin["in_double_too"]) == (9, "rsqrt", False)


def test_huge_doubles_do_not_overflow(kernel):
    found = kernel("y[i] = 1e200 * (2 + sin(x[i] * 1e4));",
                   ARGUMENTS.replace("float", "double") + " --lines",
                   parameters="global const double* x, global double* y")
    assert (found["lines"][0]["how"], found["lines"][0]["mended_error"]) == ("rounding", None)


def test_a_compensated_sum_is_not_blamed_for_the_error_of_its_terms(kernel):
    found = kernel("""float sum = 0, lost = 0;
        for (int k = 0; k < 4000; ++k) {
          float term = 1 - cos(x[i] * 0.01f);
          float corrected = term - lost;
          float next = sum + corrected;
          lost = (next - sum) - corrected;
          sum = next;
        }
        y[i] = sum;""", ARGUMENTS + " --lines")
    assert found["lines"][0]["line"] == 5 and found["lines"][0]["share"] > 0.99


def test_a_reference_that_differs_from_itself_is_the_finding(kernel):
    # Only the reference, whose table holds zeros, reads what earlier launches left in local memory.
    unsteady = {"FAULT_REPLACE": "#define __inline__",
                "FAULT_BY": "#undef FLT_RADIX\n"
                            "#define FLT_RADIX (clprec_table[1] == 0 ? ++left[0] % 997 : 2)"}
    found = kernel("y[i] = x[i] * FLT_RADIX;",
                   ARGUMENTS + " --arg local:4 --tolerance 1e-5 --lines", 3,
                   "global const float* x, global float* y, local uint* left",
                   driver=FAULTY, faults=unsteady)
    assert found["precision"]["differs_from_itself"] and found["recommendation"] is None
    assert "from run to run" in found["precision"]["conclusion"] and found["lines"] == []


@pytest.mark.parametrize("rounding", [
    "float n = (x[i] * 5 + 12582912.0f) - 12582912.0f;",
    "const float magic = 0x1p23f; float n = x[i] * 5; n += magic; n -= magic;"])
def test_a_sum_that_rounds_on_purpose_does_so_in_double_too(kernel, rounding):
    body = rounding + " y[i] = ldexp(exp2(x[i] * 5 - n), (int)n);"
    assert kernel(body, ARGUMENTS + " --tolerance 1e-6")["recommendation"] == "float"
    found = kernel(body, ARGUMENTS + " --tolerance 1e-12", 1)
    assert all(trial["seconds"] for trial in found["precision"]["trials"])
    assert found["recommendation"] == "double"


@pytest.mark.parametrize("low_part, status", [("1.74845553e-7f", 0), ("1.75e-7f", 1)])
def test_the_first_of_a_constants_two_parts_means_its_float(kernel, low_part, status):
    kernel("float turns = rint(x[i] * 0.159155f); "
           f"y[i] = 2 + sin(fma(turns, {low_part}, fma(turns, -6.28318548f, x[i])));",
           ARGUMENTS.replace("1:2", "1e4:1e5") + " --tolerance 1e-6", status)


def test_a_source_on_one_line_is_ranked_by_statement_and_for_the_outputs_that_miss(kernel):
    found = kernel("y[i] = tail(x[i]); z[i] = (x[i] + 300) - 300;",
                   ARGUMENTS + " --arg out:float:256 --lines --tolerance 1e-3", 1,
                   "global const float* x, global float* y, global float* z",
                   "float tail(float v) { float d = 1 / (1 + v); "
                   "float tiny = exp(-50 * v); return tiny * 1e20f * d; }")
    first = found["lines"][0]
    assert (first["text"], first["how"]) == ("float tiny = exp(-50 * v)", "range")
    assert "z" not in [line["output"] for line in found["lines"]]


def test_a_line_is_not_blamed_for_a_value_that_it_only_gathers(kernel):
    found = kernel("float2 a = 0; for (int k = 0; k < 200; ++k) a = add(a, x[200 * i + k]);\n"
                   "y[i] = a.x / 3;",
                   "--local 64 --arg random:float:200/item:0:1 --arg out:float:1/item --lines",
                   before="float2 two_sum(float a, float b) {\n"
                          "  const float s = a + b, of_b = s - a;\n"
                          "  const float lost_a = a - (s - of_b), lost_b = b - of_b;\n"
                          "  return (float2)(s, lost_a + lost_b);\n}\n"
                          "float2 add(float2 a, float b) {\n"
                          "  const float2 s = two_sum(a.x, b);\n"
                          "  return two_sum(s.x, a.y + s.y);\n}")
    assert found["lines"] and all(line["share"] < 0.01 for line in found["lines"]
                                  if line["line"] == 4)


def test_a_weight_that_is_rounded_once_and_used_at_each_step_is_blamed(kernel):
    found = kernel("\nconst float w = 1 + 1.0f / 900;\nfloat v = x[i];\n"
                   "for (int t = 0; t < 1000; ++t) v = v * w;\ny[i] = v + 700.3f - 700.3f;",
                   "--local 64 --arg random:float:256:1:2 --arg out:float:256 --lines")
    weight = 1 + 1 / 900
    assert found["outputs"][0]["error"] == pytest.approx(
        abs((float(np.float32(weight)) / weight) ** 1000 - 1), 0.3)
    first = found["lines"][0]
    assert first["line"] == 4 and first["share"] > 0.8
    assert [other["line"] for other in first["needs"]] == [6]
