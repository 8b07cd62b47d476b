// The mutation suite: every kind of planted fault is caught, and every legal deviation passes.
#include <set>
#include <tuple>

#include "tests/support/planting.hpp"

using namespace clprec::test;

namespace {

/// A fault in the driver that gives wrong results.
struct Mutant {
  std::string kind;
  /// With `type`, `width` and `options`, the case that must catch the fault.
  std::string function;
  Environment fault;
  /// The rule that the fault breaks.
  std::string finding;
  std::string type = "float";
  std::string width = "1";
  std::string options{};
};

/// Strikes only the kernels under test, whose names start with `test_`.
Environment fault_in(const std::string& stage, const std::string& action) {
  return {{"FAULT_STAGE", stage}, {"FAULT_ACTION", action}, {"FAULT_MATCH", "test_"}};
}

std::vector<Mutant> mutants() {
  return {
      {"just over the bound", "sqrt", sqrt_off_by(4), "bound"},
      {"a prescribed value missed within the bound", "exp",
       redefine("exp", "float x", "return x == 0 ? 0x1.000002p0f : real(x);"), "prescribed"},
      {"a wrong zero", "ceil", redefine("ceil", "float x", "return real(x) + 0.0f;"), "zero-sign"},
      {"a wrong tie", "rint", redefine("rint", "float x", "return round(x);"), "rounding"},
      {"NaN for a number", "fmax", redefine("fmax", "float x, float y", "return x > y ? x : y;"),
       "nan"},
      {"a number for NaN", "log", redefine("log", "float x", "return real(fabs(x));"), "nan"},
      {"an early overflow", "hypot",
       redefine("hypot", "float x, float y", "return sqrt(x * x + y * y);"), "infinity"},
      {"false flushing", "fabs",
       redefine("fabs", "float x", "return real(x) < FLT_MIN ? 0 : real(x);"), "exact"},
      {"double rounding", "fma",
       redefine("fma", "float a, float b, float c", "return (float)((double)a * b + c);"),
       "rounding"},
      {"double worked out in float", "sqrt", macro("sqrt", "(x) __builtin_sqrtf(x)"), "rounding",
       "double"},
      {"a wrong second output", "remquo",
       redefine("remquo", "float x, float y, int* q",
                "float r = real(x, y, q); *q %= 8; return r;"),
       "integer"},
      {"an unwritten second output", "modf",
       redefine("modf", "float x, float* whole",
                "float w; float r = real(x, &w); if (x != 2) *whole = w; return r;"),
       "unwritten"},
      {"a kernel that does not run", "native_exp", fault_in("launch", "skip"), "unwritten"},
      {"one lane", "fabs",
       redefine("fabs", "float4 x", "float4 r = real(x); r.z = x.z; return r;", "float4"), "exact",
       "float", "4"},
      {"a relaxed absolute bound", "cos",
       redefine("cos", "float x", "return real(x) + 0x1.1p-11f;"), "bound", "float", "1",
       " --mode relaxed"},
      {"an option ignored", "sqrt", sqrt_off_by(1), "rounding", "float", "1",
       " --mode rounded-divide-sqrt"},
      {"wrong only when folded", "sqrt", folds_wrongly(2), "bound", "float", "1", " --mode folded"},
      {"FP_CONTRACT OFF ignored", "mul_add_off", edit_source("x * y + z", "fma(x, y, z)"),
       "contracted"},
      {"fused across statements", "mul_then_add_off", edit_source("product + z", "fma(x, y, z)"),
       "contracted"},
      {"fused into a narrowing conversion", "mul_narrow_off",
       edit_source(
           "(x * y)",
           "(as_double(as_long(x * y) + (fma(x, y, -x * y) * (x * y) > 0) - (fma(x, y, -x * y) * "
           "(x * y) < 0)))"),
       "contracted", "double"},
      {"a negation moved into a fused sum", "mul_add_neg",
       edit_source("-(x * y + z)", "fma(-x, y, -z)"), "zero-sign"},
      {"a rounding suffix ignored", "convert_from_int_rtn",
       macro("convert_float_rtn", "(x) (float)(x)"), "rounding"},
      {"saturation ignored", "convert_uchar_sat",
       macro("convert_uchar_sat", "(x) (uchar)convert_int_sat(x)"), "integer"},
      {"saturation one short in 64 bits", "convert_long_sat",
       redefine("convert_long_sat", "float x", "return min(real(x), LONG_MAX - 1);", "long"),
       "integer"},
      {"a long converted through double", "convert_from_long",
       macro("convert_float", "(x) (float)convert_double_rtz(x)"), "rounding"},
      {"a double stored as half through float", "vstore_half",
       edit_source("(x, AT", "((float)x, AT"), "rounding", "double"},
      {"a subnormal half loaded as zero", "vload_half",
       redefine("vload_half", "size_t i, global const half* p",
                "float r = real(i, p); return fabs(r) < 0x1p-14f ? 0 : r;"),
       "exact"},
      {"true is 1 in a vector", "isless", macro("isless", "(x, y) -(x < y)"), "integer", "float",
       "4"},
      {"a comparison blind to NaN", "isgreaterequal", macro("isgreaterequal", "(x, y) !(x < y)"),
       "integer"},
      {"a wrong scalar overload", "fmax_scalar", macro("fmax", "(x, y) fmin(x, y)"), "exact",
       "float", "4"},
      {"an absolute bound", "smoothstep",
       redefine("smoothstep", "float a, float b, float x", "return real(a, b, x) * 1.00002f;"),
       "bound"},
      {"a lane left out of a dot product", "dot",
       redefine("dot", "float4 p, float4 q", "return real(p.xyz, q.xyz);"), "bound", "float", "4"},
      {"a length that underflows", "length", macro("length", "(p) sqrt(dot(p, p))"), "bound",
       "float", "4"},
  };
}

/// The result of a scalar float function with this `body`, given by --impl as `function`.
json judge_user_function(const std::string& function, const std::string& body) {
  const TemporaryDirectory directory;
  const std::string file = directory.write("own.cl", "float own(float x) { " + body + " }");
  return run_clprec("--json - --type float --function " + function + " --impl " + file +
                    ":own --effort quick --icd " + pocl)
      .cases()
      .at(function + " float 1");
}

}  // namespace

TEST_CASE("each planted wrong result is caught by the rule that it breaks") {
  std::set<std::string> kinds;
  for (const Mutant& mutant : mutants()) {
    INFO(mutant.kind);
    kinds.insert(mutant.kind);
    const std::string options = "--function " + mutant.function + " --type " + mutant.type +
                                " --width " + mutant.width + mutant.options;
    const std::string name = mutant.function + " " + mutant.type + " " + mutant.width;
    const Outcome outcome = run_faulty(options, mutant.fault);
    const json result = outcome.cases().at(name);
    INFO(result["reason"]);
    CHECK(result["status"] == "fail");
    CHECK(outcome.status == 1);
    // A bug in PoCL must not pass for the planted fault.
    const json control = run_faulty(options, {}).cases().at(name);
    CHECK(result["findings"].value(mutant.finding, 0) >
          control["findings"].value(mutant.finding, 0));
  }
  CHECK(kinds.size() >= 25);
}

TEST_CASE("a planted crash, hang or failed call makes the case an error, with its reason") {
  // The hang follows other launches of its kernel, so that the driver has cached the program.
  const std::vector<std::tuple<std::string, std::string, std::string>> faults{
      {"launch", "crash", "signal 11"},
      {"launch", "error", "CL_OUT_OF_RESOURCES"},
      {"launch", "hang", "no progress"},
      {"build", "error", "planted build failure"}};
  for (const auto& [stage, action, reason] : faults) {
    INFO(action << " in " << stage);
    const std::string timeout = action == "hang" ? " --timeout 4" : "";
    const Outcome outcome =
        run_faulty("--function floor --type float --width 1" + timeout, fault_in(stage, action));
    const json result = outcome.cases().at("floor float 1");
    INFO(result["reason"]);
    CHECK(outcome.status == 3);
    CHECK(result["status"] == "error");
    CHECK(contains(result["reason"], reason));
    CHECK(contains(result["reason"], "planted"));
  }
}

TEST_CASE("a fault at one width is caught there alone") {
  const Environment fault = macro("fabs", "(x) (sizeof(x) == 32 ? x : copysign(x, 1))");
  const auto cases = run_faulty("--function fabs --type float", fault).cases();
  REQUIRE(cases.size() == 6);
  for (const auto& [name, result] : cases) {
    INFO(name);
    CHECK(result["status"] == (result["width"] == 8 ? "fail" : "pass"));
  }
}

TEST_CASE("one wrong input in 2^32 is caught") {
  const auto fault =
      redefine("exp", "float x", "return x == -0x1.234566p-77f ? 0x1.fffff8p-1f : real(x);");
  const json result = scalar_float("exp", fault, " --effort exhaustive");
  CHECK(result["exhaustive"] == true);
  CHECK(result["inputs"] > 1ULL << 32);
  CHECK(result["violations"] == 1);
  CHECK(result["witnesses"].at(0)["args"] == json{"-0x1.234566p-77"});
}

TEST_CASE("the user's function fails just over the bound, and passes just under it") {
  // cbrt(2) lies 0.20 ulp below its nearest float, and the bound is 2 ulp.
  const auto off_by = [](const std::string& ulps) {
    return judge_user_function(
        "cbrt", "return as_float(as_int((float)cbrt((double)x)) + (x == 2 ? " + ulps + " : 0));");
  };
  CHECK(off_by("2")["status"] == "fail");
  const json under = off_by("-2");
  CHECK(under["status"] == "pass");
  CHECK(under["max_ulp"] > 1.5);
}

TEST_CASE("flushing, a looser bound or rounding to zero passes only on a device that declares it") {
  // CL_FP_DENORM is 1, CL_FP_INF_NAN 2, CL_FP_ROUND_TO_NEAREST 4 and CL_FP_ROUND_TO_ZERO 8.
  const Environment embedded{{"FAULT_PROFILE", "EMBEDDED_PROFILE"}};
  const Environment rounds_to_zero{{"FAULT_PROFILE", "EMBEDDED_PROFILE"},
                                   {"FAULT_FP_CONFIG", "11"}};
  const auto truncated_fdim = redefine("fdim", "float x, float y", R"(
      if (x <= y) return 0;
      const float r = x - y;
      if (isinf(r) && isfinite(x) && isfinite(y)) return FLT_MAX;
      const double large = fabs(x) > fabs(y) ? x : -y, small = fabs(x) > fabs(y) ? -y : x;
      return r - large > small ? as_float(as_uint(r) - 1) : r;)");
  const std::vector<std::tuple<std::string, Environment, Environment>> deviations{
      {"mul", {{"FAULT_OPTIONS", "-cl-denorms-are-zero"}}, {{"FAULT_FP_CONFIG", "6"}}},
      {"sqrt", sqrt_off_by(4), embedded},
      {"fdim", truncated_fdim, rounds_to_zero}};
  for (auto [function, deviation, declaration] : deviations) {
    INFO(function);
    CHECK(scalar_float(function, deviation)["status"] == "fail");
    deviation.merge(declaration);
    CHECK(scalar_float(function, deviation)["status"] == "pass");
  }
}
