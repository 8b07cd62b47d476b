// The screen on the device, and the search for the worst case.
#include <fmt/format.h>

#include "tests/support/planting.hpp"

using namespace clprec::test;

namespace {

/// A result without the fields that may depend on the screen.
json screen_independent(json result) {
  for (const char* field : {"cost", "screen", "max_ulp", "worst", "witnesses", "warnings"})
    result.erase(field);
  return result;
}

void check_screens_agree(const std::string& options, const Environment& fault) {
  const auto on_device = run_faulty(options + " --screen device", fault).cases();
  for (const char* other : {"host", "off"}) {
    const auto cases = run_faulty(options + " --screen " + other, fault).cases();
    REQUIRE(cases.size() == on_device.size());
    for (const auto& [name, result] : cases) {
      INFO(name << " against " << other);
      const json& screened = on_device.at(name);
      CHECK(screened["screen"] == "device");
      CHECK(screen_independent(screened) == screen_independent(result));
      const double max_ulp = result["max_ulp"];
      CHECK(std::abs(screened["max_ulp"].get<double>() - max_ulp) <=
            std::max(1e-4, 1e-9 * max_ulp));
      CHECK(screened["witnesses"].size() == result["witnesses"].size());
    }
  }
}

/// Runs with --search, and again with more time until `found` holds of the only case, so that the
/// machine's speed does not decide a test.
Outcome search_until(const std::string& options, const Environment& fault,
                     bool (*found)(const json& result)) {
  Outcome outcome;
  for (const char* seconds : {"0.5", "4", "32"}) {
    outcome = run_faulty(options + " --search " + seconds, fault);
    if (found(outcome.cases().begin()->second)) break;
  }
  return outcome;
}

}  // namespace

TEST_CASE("the three screens agree on counts, digests and maxima") {
  check_screens_agree("--function sin,remquo --type float,double --width 1,3", {});
  // NaNs, infinities, zeros and flipped bits at every input, on a device that may flush.
  Environment scrambled = redefine("exp", "float x", R"(
      const uint roll = as_uint(x) * 2654435761u >> 28;
      return roll == 0 ? NAN : roll == 1 ? -INFINITY : roll == 2 ? -0.0f : as_float(as_uint(real(x)) ^ 1u << roll);)");
  scrambled["FAULT_FP_CONFIG"] = "6";
  check_screens_agree("--function exp --type float --width 1", scrambled);
}

TEST_CASE("the screens agree on the functions and modes that are no plain math") {
  check_screens_agree(
      "--function sign,isless,convert_int_sat_rtp,vstore_half_rtz,mix,mul_add --type float "
      "--width 4",
      {});
  check_screens_agree("--function dot,normalize --type double --width 3", {});
  check_screens_agree("--function exp --mode relaxed --type float --width 1", {});
}

TEST_CASE("each kind of screen on the device finds a single wrong result") {
  struct Planted {
    std::string function;
    std::string mode;
    std::string source;
  };
  const std::vector<Planted> faults{
      {"sign", "default", "float f(float x) { return x == 3 ? 0x1.000002p0f : sign(x); }"},
      {"isnormal", "default", "int f(float x) { return isnormal(x) && x != 3; }"},
      {"convert_int_sat", "default", "int f(float x) { return convert_int_sat(x) - (x == 3); }"},
      {"length", "default", "float f(float x) { return x == 3 ? 3.00001f : fabs(x); }"},
      {"sqrt", "unsafe-math", "float f(float x) { return x == 3 ? 1.74f : sqrt((double)x); }"}};
  const TemporaryDirectory directory;
  for (const auto& [function, mode, source] : faults) {
    INFO(function);
    const std::string options = fmt::format(
        "--function {} --mode {} --type float --range 2.99:3.01 --effort standard --screen device "
        "--impl {}:f",
        function, mode, directory.write("f.cl", source));
    const json result = run_faulty(options, {}).cases().begin()->second;
    CHECK(result["screen"] == "device");
    CHECK(result["violations"] == 1);
    CHECK(result["witnesses"].at(0)["args"] == json{"0x1.8p+1"});
  }
}

TEST_CASE(
    "the screen on the device tells an unwritten output from a result equal to the poison value") {
  check_screens_agree("--function modf --type float --width 1",
                      redefine("modf", "float x, float* whole", R"(
      float w;
      const float r = real(x, &w);
      if (x != 2) *whole = w;
      return isnan(x) ? as_float(0xffa5c3e0u) : r;)"));
}

TEST_CASE(
    "the screen on the device finds single wrong results in 2^32, at the edges of blocks too") {
  // The first, a middle and the last float of blocks with a cubic; the same where every result is a
  // NaN; and one in a block that has no curve, since it lies in two binades.
  const auto fault = redefine("rsqrt", "float x", R"(
      const uint bits = as_uint(x), block = 1536;
      const bool is_wrong = bits == 700000 * block || bits == 700010 * block + 801 ||
                            bits == 700021 * block - 1 || bits == 2000000 * block ||
                            bits == 2000011 * block - 1 || bits == 0x40000000 + 5;
      return !is_wrong ? real(x) : x < 0 ? INFINITY : as_float(as_uint(real(x)) + 5);)");
  const json result = scalar_float("rsqrt", fault, " --effort exhaustive --screen device");
  CHECK(result["screen"] == "device");
  CHECK(result["cost"]["by_curves"] > 0.99 * 0x1p32);
  CHECK(result["findings"] == json{{"bound", 4}, {"nan", 2}});
  const json on_host = scalar_float("rsqrt", fault, " --effort exhaustive --screen host");
  CHECK(screen_independent(result) == screen_independent(on_host));
  CHECK(result["max_ulp"] == on_host["max_ulp"]);
}

TEST_CASE("a device that cannot run the screen falls back to the host's, and the report says why") {
  const std::vector<std::pair<Environment, std::string>> faults{
      {edit_source("= x / y;", "= x * (1 / y);"), "its double / is wrong"},
      {edit_source("#pragma OPENCL FP_CONTRACT OFF",
                   "#define fma(a, b, c) ((float)(a) * (b) + (c))"),
       "its double fma is wrong"},
      {edit_source("with_margin(SERIES(EXP, r), k,",
                   "with_margin(plus_scalar(SERIES(EXP, r), 0x1p-30f), k,"),
       "failed audit"},
      {{{"FAULT_STAGE", "build"}, {"FAULT_ACTION", "error"}, {"FAULT_MATCH", "void judge"}},
       "build failure"},
      {{{"FAULT_STAGE", "launch"}, {"FAULT_ACTION", "skip"}, {"FAULT_MATCH", "judge"}},
       "failed audit"},
      {{{"FAULT_STAGE", "launch"}, {"FAULT_ACTION", "crash"}, {"FAULT_MATCH", "judge"}},
       "had trouble"}};
  const json plain = scalar_float("exp", {});
  REQUIRE(plain.at("digest").get<std::string>().size() == 16);
  for (const auto& [fault, reason] : faults) {
    INFO(reason);
    const Outcome outcome =
        run_faulty("--function exp --type float --width 1 --screen device", fault);
    const json result = outcome.cases().at("exp float 1");
    CHECK(result["screen"] == "host");
    CHECK(contains(result["screen_note"], reason));
    CHECK(contains(outcome.err, "Screened on the host"));
    CHECK(result.at("digest") == plain.at("digest"));
  }
}

TEST_CASE("the search climbs to an error that sampling misses, past a wrong NaN") {
  // The error rises by 1,000 ulp each time that the distance to one point halves.
  const auto peak = redefine("exp", "double x", R"(
      if (x > 100 && x < 101) return NAN;
      const double closeness = x > 2 && x < 4 ? -log2(fabs(x - 2.718281828) + 1e-15) : 0;
      return as_double(as_long(real(x)) + (closeness > 1 ? (long)(closeness * 1000) : 0));)",
                             "double");
  const auto beats_sweep = [](const json& result) {
    return result.at("search").at("max_ulp").get<double>() >
           result.at("search").at("sweep_max_ulp").get<double>();
  };
  for (const std::string screen : {"host", "device"}) {
    INFO(screen);
    const json result =
        search_until("--function exp --type double --width 1 --screen " + screen, peak, beats_sweep)
            .cases()
            .at("exp double 1");
    CHECK(result["screen"] == screen);
    CHECK(beats_sweep(result));
    CHECK(result["max_ulp"] == result["search"]["max_ulp"]);
    CHECK(result["exhaustive"] == false);
  }
}

TEST_CASE("a violation that only the search meets fails the case, and leaves its counts alone") {
  const auto rare = redefine("sqrt", "float x",
                             "return as_float(as_uint((float)real((double)x)) + ((as_uint(x) & "
                             "0x80007fff) == 0x1234 && x > 1 && x < 1e30f ? 9 : 0));");
  const json plain = scalar_float("sqrt", rare);
  REQUIRE(plain["status"] == "pass");
  const Outcome outcome =
      search_until("--function sqrt --type float --width 1", rare,
                   [](const json& result) { return result.at("status") == "fail"; });
  const json searched = outcome.cases().at("sqrt float 1");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "found by the search"));
  CHECK(searched["digest"] == plain["digest"]);
  CHECK(searched["violations"] == 0);
  CHECK(run_clprec(searched["witnesses"].at(0)["replay"].get<std::string>().substr(6) +
                       " --icd '" FAULTY_DRIVER "'",
                   rare)
            .status == 1);
}

TEST_CASE("devices run at the same time, and each gets its own results") {
  // Each launch waits for the other device's process, so a device that ran alone would time out.
  const TemporaryDirectory meeting;
  const Outcome outcome =
      run_faulty("--function ceil --type float --width 1",
                 {{"FAULT_MEET", meeting.path()}, {"POCL_DEVICES", "pthread basic"}});
  const json devices = outcome.document()["devices"];
  REQUIRE(devices.size() == 2);
  CHECK(devices[0]["name"] != devices[1]["name"]);
  CHECK(devices[0]["results"].at(0)["digest"] == devices[1]["results"].at(0)["digest"]);
  CHECK(outcome.status == 0);
}
