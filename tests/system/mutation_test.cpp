// The mutation suite: every kind of planted fault is caught, and every legal oddity passes.
#include <set>

#include "tests/support/planting.hpp"

using namespace clprec::test;

namespace {

/// A fault in the driver.
struct Mutant {
  std::string kind;
  /// The case that must catch it, and more options.
  std::string function;
  Environment fault;
  /// The rule that it breaks, or a part of the reason for an `error`.
  std::string finding;
  std::string type = "float";
  std::string width = "1";
  std::string more{};
};

Environment macro(const std::string& name, const std::string& definition) {
  return {{"FAULT_PRELUDE", "#undef " + name + "\n#define " + name + definition}};
}

Environment edit(const std::string& text, const std::string& by) {
  return {{"FAULT_REPLACE", text}, {"FAULT_BY", by}};
}

Environment strike(const std::string& stage, const std::string& action) {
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
      {"a kernel that does not run", "native_exp", strike("launch", "skip"), "unwritten"},
      {"one lane", "fabs",
       redefine("fabs", "float4 x", "float4 r = real(x); r.z = x.z; return r;", "float4"), "exact",
       "float", "4"},
      {"a relaxed absolute bound", "cos",
       redefine("cos", "float x", "return real(x) + 0x1.1p-11f;"), "bound", "float", "1",
       " --mode relaxed"},
      {"an option ignored", "sqrt", sqrt_off_by(1), "rounding", "float", "1",
       " --mode rounded-divide-sqrt"},
      {"wrong only when folded", "sqrt", folds_wrongly(2), "bound", "float", "1", " --mode folded"},
      {"FP_CONTRACT OFF ignored", "mul_add_off", edit("x * y + z", "fma(x, y, z)"), "contracted"},
      {"fused across statements", "mul_then_add_off", edit("product + z", "fma(x, y, z)"),
       "contracted"},
      {"fused into a narrowing conversion", "mul_narrow_off",
       edit("(x * y)",
            "(as_double(as_long(x * y) + (fma(x, y, -x * y) * (x * y) > 0) - (fma(x, y, -x * y) * "
            "(x * y) < 0)))"),
       "contracted", "double"},
      {"a negation moved into a fused sum", "mul_add_neg", edit("-(x * y + z)", "fma(-x, y, -z)"),
       "zero-sign"},
      {"a rounding suffix ignored", "convert_from_int_rtn",
       macro("convert_float_rtn", "(x) (float)(x)"), "rounding"},
      {"saturation ignored", "convert_uchar_sat",
       macro("convert_uchar_sat", "(x) (uchar)convert_int_sat(x)"), "integer"},
      {"saturation one short in 64 bits", "convert_long_sat",
       redefine("convert_long_sat", "float x", "return min(real(x), LONG_MAX - 1);", "long"),
       "integer"},
      {"a long converted through double", "convert_from_long",
       macro("convert_float", "(x) (float)convert_double_rtz(x)"), "rounding"},
      {"a double stored as half through float", "vstore_half", edit("(x, AT", "((float)x, AT"),
       "rounding", "double"},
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
      {"a crash", "floor", strike("launch", "crash"), "signal 11"},
      {"a hang", "floor", strike("launch", "hang"), "no progress", "float", "1", " --timeout 4"},
      {"a failed launch", "floor", strike("launch", "error"), "CL_OUT_OF_RESOURCES"},
      {"a build failure", "floor", strike("build", "error"), "planted build failure"},
  };
}

/// A fault in the user's own function, which is otherwise rounded from double.
json judge_own(const std::string& function, const std::string& body, const std::string& effort) {
  const TemporaryDirectory directory;
  const std::string file = directory.write("own.cl", "float own(float x) { " + body + " }");
  return run_clprec("--json - --type float --function " + function + " --impl " + file +
                    ":own --effort " + effort + " --icd " + pocl)
      .cases()
      .at(function + " float 1");
}

}  // namespace

TEST_CASE("each planted fault is caught, by its own rule") {
  std::set<std::string> kinds;
  for (const Mutant& mutant : mutants()) {
    INFO(mutant.kind);
    kinds.insert(mutant.kind);
    const std::string options = "--function " + mutant.function + " --type " + mutant.type +
                                " --width " + mutant.width + mutant.more;
    const std::string name = mutant.function + " " + mutant.type + " " + mutant.width;
    const Outcome outcome = run_faulty(options, mutant.fault);
    const json result = outcome.cases().at(name);
    INFO(result["reason"]);
    if (result["status"] == "error") {
      CHECK(outcome.status == 3);
      CHECK(contains(result["reason"], mutant.finding));
      continue;
    }
    CHECK(outcome.status == 1);
    // The driver's own faults do not count.
    const json control = run_faulty(options, {}).cases().at(name);
    CHECK(result["findings"].value(mutant.finding, 0) >
          control["findings"].value(mutant.finding, 0));
  }
  CHECK(kinds.size() >= 25);
}

TEST_CASE("a fault at one width is caught there alone") {
  const Environment fault = macro("fabs", "(x) (sizeof(x) == 32 ? x : copysign(x, 1))");
  for (const auto& [name, result] : run_faulty("--function fabs --type float", fault).cases()) {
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
  const auto off_by = [](const std::string& places) {
    return judge_own(
        "cbrt", "return as_float(as_int((float)cbrt((double)x)) + (x == 2 ? " + places + " : 0));",
        "quick");
  };
  CHECK(off_by("2")["status"] == "fail");
  const json under = off_by("-2");
  CHECK(under["status"] == "pass");
  CHECK(under["max_ulp"] > 1.5);
}

TEST_CASE("an oddity passes only on a device that declares it") {
  // CL_FP_DENORM is 1, CL_FP_INF_NAN 2, CL_FP_ROUND_TO_NEAREST 4 and CL_FP_ROUND_TO_ZERO 8.
  const Environment embedded{{"FAULT_PROFILE", "EMBEDDED_PROFILE"}};
  const Environment truncating{{"FAULT_PROFILE", "EMBEDDED_PROFILE"}, {"FAULT_FP_CONFIG", "11"}};
  const auto truncated_fdim = redefine("fdim", "float x, float y", R"(
      if (x <= y) return 0;
      const float r = x - y;
      if (isinf(r) && isfinite(x) && isfinite(y)) return FLT_MAX;
      const double large = fabs(x) > fabs(y) ? x : -y, small = fabs(x) > fabs(y) ? -y : x;
      return r - large > small ? as_float(as_uint(r) - 1) : r;)");
  const std::vector<std::tuple<std::string, Environment, Environment>> oddities{
      {"mul", {{"FAULT_OPTIONS", "-cl-denorms-are-zero"}}, {{"FAULT_FP_CONFIG", "6"}}},
      {"sqrt", sqrt_off_by(4), embedded},
      {"fdim", truncated_fdim, truncating}};
  for (auto [function, oddity, declaration] : oddities) {
    INFO(function);
    CHECK(scalar_float(function, oddity)["status"] == "fail");
    oddity.merge(declaration);
    CHECK(scalar_float(function, oddity)["status"] == "pass");
  }
}
