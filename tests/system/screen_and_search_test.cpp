// The screen on the device, and the search for the worst case.
#include "tests/support/planting.hpp"

using namespace clprec::test;

namespace {

/// What every screen must agree on.
json counts_of(json result) {
  for (const char* field : {"cost", "screen", "max_ulp", "worst", "witnesses", "warnings"})
    result.erase(field);
  return result;
}

void check_screens_agree(const std::string& options, const Environment& fault) {
  const auto on_device = run_faulty(options + " --screen device", fault).cases();
  for (const char* other : {"host", "off"}) {
    for (const auto& [name, result] : run_faulty(options + " --screen " + other, fault).cases()) {
      INFO(name << " against " << other);
      const json& ours = on_device.at(name);
      CHECK(ours["screen"] == "device");
      CHECK(counts_of(ours) == counts_of(result));
      const double most = result["max_ulp"];
      CHECK(std::abs(ours["max_ulp"].get<double>() - most) <= std::max(1e-4, 1e-9 * most));
      CHECK(ours["witnesses"].size() == result["witnesses"].size());
    }
  }
}

}  // namespace

TEST_CASE("the three screens agree on counts, digests and maxima") {
  check_screens_agree("--function sin,remquo --type float,double --width 1,3", {});
  // Wrong everywhere, in every way, on a device that may flush.
  Environment wild = redefine("exp", "float x", R"(
      const uint roll = as_uint(x) * 2654435761u >> 28;
      return roll == 0 ? NAN : roll == 1 ? -INFINITY : roll == 2 ? -0.0f : as_float(as_uint(real(x)) ^ 1u << roll);)");
  wild["FAULT_FP_CONFIG"] = "6";
  check_screens_agree("--function exp --type float --width 1", wild);
}

TEST_CASE("the screen on the device tells an unwritten output from a copy of the poison") {
  check_screens_agree("--function modf --type float --width 1",
                      redefine("modf", "float x, float* whole", R"(
      float w;
      const float r = real(x, &w);
      if (x != 2) *whole = w;
      return isnan(x) ? as_float(0xffa5c3e0u) : r;)"));
}

TEST_CASE("the screen on the device finds one wrong input in 2^32") {
  const auto fault =
      redefine("fabs", "float x", "return x == -0x1.234566p-77f ? 0x1.234568p-77f : real(x);");
  const json result = scalar_float("fabs", fault, " --effort exhaustive --screen device");
  CHECK(result["screen"] == "device");
  CHECK(result["inputs"] > 1ULL << 32);
  CHECK(result["violations"] == 1);
  CHECK(result["witnesses"].at(0)["args"] == json{"-0x1.234566p-77"});
}

TEST_CASE("a device that cannot carry the screen gets the host's, and the report says why") {
  const auto edit = [](const char* text, const char* by) {
    return Environment{{"FAULT_REPLACE", text}, {"FAULT_BY", by}};
  };
  const std::vector<std::pair<Environment, std::string>> troubles{
      {edit("= x / y;", "= x * (1 / y);"), "its double / is wrong"},
      {edit("#pragma OPENCL FP_CONTRACT OFF", "#define fma(a, b, c) ((float)(a) * (b) + (c))"),
       "its double fma is wrong"},
      {edit("plus_double(part, 1), k);", "plus_double(part, 1 + 0x1p-40), k);"), "failed audit"},
      {{{"FAULT_STAGE", "build"}, {"FAULT_ACTION", "error"}, {"FAULT_MATCH", "void judge"}},
       "build failure"},
      {{{"FAULT_STAGE", "launch"}, {"FAULT_ACTION", "skip"}, {"FAULT_MATCH", "judge"}},
       "failed audit"},
      {{{"FAULT_STAGE", "launch"}, {"FAULT_ACTION", "crash"}, {"FAULT_MATCH", "judge"}},
       "had trouble"}};
  const json plain = scalar_float("exp", {});
  for (const auto& [fault, reason] : troubles) {
    INFO(reason);
    const Outcome outcome =
        run_faulty("--function exp --type float --width 1 --screen device", fault);
    const json result = outcome.cases().at("exp float 1");
    CHECK(result["screen"] == "host");
    CHECK(contains(result["screen_note"], reason));
    CHECK(contains(outcome.err, "Screened on the host"));
    CHECK(result["digest"] == plain["digest"]);
  }
}

TEST_CASE("the search climbs to an error that sampling misses, past a wrong NaN") {
  // The error rises by 1,000 ulp each time that the distance to one point halves.
  const auto peak = redefine("exp", "double x", R"(
      if (x > 100 && x < 101) return NAN;
      const double closeness = x > 2 && x < 4 ? -log2(fabs(x - 2.718281828) + 1e-15) : 0;
      return as_double(as_long(real(x)) + (closeness > 1 ? (long)(closeness * 1000) : 0));)",
                             "double");
  for (const std::string screen : {"host", "device"}) {
    INFO(screen);
    const json result =
        run_faulty("--function exp --type double --width 1 --search 2 --screen " + screen, peak)
            .cases()
            .at("exp double 1");
    CHECK(result["screen"] == screen);
    CHECK(result["search"]["max_ulp"] > result["search"]["sweep_max_ulp"]);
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
  const Outcome outcome = run_faulty("--function sqrt --type float --width 1 --search 1", rare);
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

TEST_CASE("separate GPUs run at the same time, and each gets its own results") {
  const TemporaryDirectory meeting;  // One after the other, the first would time out.
  const Outcome outcome = run_faulty(
      "--function ceil --type float --width 1 --timeout 30",
      {{"FAULT_GPU", "1"}, {"FAULT_MEET", meeting.path()}, {"POCL_DEVICES", "pthread basic"}});
  const json devices = outcome.document()["devices"];
  REQUIRE(devices.size() == 2);
  CHECK(devices[0]["name"] != devices[1]["name"]);
  CHECK(devices[0]["results"].at(0)["digest"] == devices[1]["results"].at(0)["digest"]);
  CHECK(outcome.status == 0);
}
