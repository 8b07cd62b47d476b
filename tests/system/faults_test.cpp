// Planted faults are caught, and legal oddities are not.
#include <set>

#include "tests/support/run_clprec.hpp"

using namespace clprec::test;

namespace {

/// Replaces a built-in by `body`, in which `real` is the driver's own.
Environment redefine(const std::string& name, const std::string& parameters,
                     const std::string& body, const std::string& type = "float") {
  return {{"FAULT_PRELUDE", "#define real " + name + "\n" + type + " planted(" + parameters +
                                ") { " + body + " }\n#undef " + name + "\n#define " + name +
                                " planted"}};
}

json scalar_float(const std::string& function, const Environment& faults,
                  const std::string& more = "") {
  return run_faulty("--type float --width 1 --function " + function + more, faults)
      .cases()
      .at(function + " float 1");
}

std::set<std::string> rules_of(const json& result) {
  std::set<std::string> rules;
  for (const json& witness : result["witnesses"]) rules.insert(witness["rule"].get<std::string>());
  return rules;
}

/// sqrt, correctly rounded and then `places` too large at 9 alone.
Environment sqrt_off_by(int places) {
  return redefine(
      "sqrt", "float x",
      "return x == 9 ? 3 + " + std::to_string(places) + " * 0x1p-22f : (float)real((double)x);");
}

}  // namespace

TEST_CASE("each kind of wrong value breaks its own rule") {
  const std::vector<std::tuple<std::string, Environment, std::string>> faults{
      {"sqrt", sqrt_off_by(4), "bound"},
      {"exp", redefine("exp", "float x", "return x == 0 ? 0x1.000002p0f : (float)real((double)x);"),
       "prescribed"},
      {"ceil", redefine("ceil", "float x", "return real(x) + 0.0f;"), "zero-sign"},
      {"rint", redefine("rint", "float x", "return round(x);"), "rounding"},
      {"fma", redefine("fma", "float a, float b, float c", "return (float)((double)a * b + c);"),
       "rounding"},
      {"fmax", redefine("fmax", "float x, float y", "return x > y ? x : y;"), "nan"},
      {"hypot",
       redefine("hypot", "float x, float y", "return fabs(x) > 1e30f ? INFINITY : real(x, y);"),
       "infinity"},
      {"fabs", redefine("fabs", "float x", "return real(x) < FLT_MIN ? 0 : real(x);"), "exact"},
      {"remquo",
       redefine("remquo", "float x, float y, int* q",
                "float r = real(x, y, q); *q %= 8; return r;"),
       "integer"},
      {"modf",
       redefine("modf", "float x, float* whole",
                "float w; float r = real(x, &w); if (x != 2) *whole = w; return r;"),
       "unwritten"}};
  for (const auto& [function, fault, rule] : faults) {
    INFO(function);
    const json result = scalar_float(function, fault);
    CHECK(result["status"] == "fail");
    CHECK(rules_of(result).contains(rule));
  }
}

TEST_CASE("an error at the bound passes, and is the reported maximum") {
  const json result = scalar_float("sqrt", sqrt_off_by(3));
  CHECK(result["status"] == "pass");
  CHECK(result["max_ulp"] == 3);
  CHECK(result["worst"]["args"] == json{"0x1.2p+3"});
  CHECK(result["worst"]["rounded"] == "0x1.8p+1");
}

TEST_CASE("one wrong input in 2^32 is found") {
  const auto fault =
      redefine("exp", "float x", "return x == -0x1.234566p-77f ? 0x1.fffff8p-1f : real(x);");
  const json result = scalar_float("exp", fault, " --effort exhaustive");
  CHECK(result["exhaustive"] == true);
  CHECK(result["inputs"] > 1ULL << 32);
  CHECK(result["violations"] == 1);
  CHECK(result["witnesses"].at(0)["args"] == json{"-0x1.234566p-77"});
}

TEST_CASE("a lane that a large neighbour spoils fails at its width alone") {
  const Environment fault{{"FAULT_PRELUDE", R"(
      __attribute__((overloadable)) float planted(float x) { return fabs(x); }
      __attribute__((overloadable)) float4 planted(float4 x) {
        float4 r = fabs(x);
        if (r.w > 1e20f && r.y < 1e-20f) r.y = 1;
        return r;
      }
      #undef fabs
      #define fabs planted)"}};
  const auto cases = run_faulty("--function fabs --type float --width 1,4", fault).cases();
  CHECK(cases.at("fabs float 1")["status"] == "pass");
  const json& witness = cases.at("fabs float 4")["witnesses"].at(0);
  CHECK(witness["lane"] == 1);
  CHECK(split(witness["vector"][0], ',').at(1) == witness["args"][0]);
  CHECK(witness["launch_size"] > 1000);
}

TEST_CASE("a kernel that does not run fails, even where any value or a NaN would do") {
  const Environment fault{
      {"FAULT_STAGE", "launch"}, {"FAULT_ACTION", "skip"}, {"FAULT_WIDTH", "2"}};
  const auto cases = run_faulty("--function native_exp --width 1,2", fault).cases();
  CHECK(cases.at("native_exp float 1")["status"] == "measured");
  CHECK(cases.at("native_exp float 2")["findings"]["unwritten"] ==
        cases.at("native_exp float 2")["inputs"]);
}

TEST_CASE("a result that happens to equal the poison was written") {
  const json result = scalar_float(
      "log",
      redefine("log", "float x", "return x < 0 ? as_float(0xffa5c3e0u) : (float)real((double)x);"));
  CHECK(result["status"] == "pass");
}

TEST_CASE("a gross error with no bound is a warning") {
  const Outcome outcome = run_faulty("--function native_sqrt --width 1",
                                     redefine("native_sqrt", "float x", "return x;"));
  CHECK(outcome.status == 0);
  CHECK(outcome.cases().at("native_sqrt float 1")["warnings"].at(0)["rule"] == "gross-error");
  CHECK(contains(outcome.err, "Warning, gross error"));
}

TEST_CASE("the verdict follows the options that were really used") {
  const auto by_mode = [](const std::string& function, const Environment& fault) {
    std::map<std::string, json> cases;
    const json run =
        run_faulty("--mode all --type float --width 1 --function " + function, fault).document();
    for (const json& result : run["devices"].at(0)["results"]) cases[result["mode"]] = result;
    return cases;
  };
  auto roots = by_mode("sqrt", sqrt_off_by(1));
  REQUIRE(roots.size() == 6);
  for (const auto& [mode, result] : roots) {
    CHECK(result["status"] == (mode == "rounded-divide-sqrt" ? "fail"
                               : mode == "relaxed"           ? "measured"
                                                             : "pass"));
    CHECK(result["cost"]["kernel_ns"] > 0);
  }
  // The macro shows that the option reached the compiler.
  auto sines = by_mode("sin", redefine("sin", "float x", R"(
      #if defined(__FAST_RELAXED_MATH__) && __OPENCL_C_VERSION__ >= 200
        if (x == 1) return 0.8421f;
      #endif
      return (float)real((double)x);)"));
  CHECK(sines["default"]["status"] == "pass");
  CHECK(sines["relaxed"]["status"] == "fail");
  CHECK(sines["relaxed"]["witnesses"].at(0)["args"] == json{"0x1p+0"});
  CHECK(contains(sines["relaxed"]["witnesses"][0]["build_options"],
                 "-cl-fast-relaxed-math -cl-std=CL"));
  CHECK(scalar_float("sqrt", {{"FAULT_FP_CONFIG", "7"}}, " --mode rounded-divide-sqrt")["status"] ==
        "skip");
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
