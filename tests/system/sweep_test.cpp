// Sweeps on PoCL. Nothing here assumes that PoCL passes or fails a function it could get wrong.
#include <set>

#include "tests/support/run_clprec.hpp"

using namespace clprec::test;

namespace {

json without_costs(const Outcome& outcome) {
  json cases(outcome.cases());
  for (json& result : cases) {
    result.erase("cost");
    result.erase("screen");
  }
  return cases;
}

}  // namespace

TEST_CASE("every function gets a verdict, and eval agrees with each witness") {
  const Outcome outcome = run_clprec(
      std::string("--effort quick --width 1,3 --type float,double --json - --icd ") + pocl);
  const auto cases = outcome.cases();
  std::set<std::string> functions;
  for (const auto& [name, result] : cases) functions.insert(result["function"].get<std::string>());
  // 100 math, 9 common, 8 geometric, 16 relational, 9 scalar, 16 contractions, 135 conversions,
  // and 6 loads and stores: the aligned ones have neither width.
  CHECK(functions.size() == 299);
  bool failed = false;
  for (const auto& [name, result] : cases) {
    INFO(name << ": " << result["reason"]);
    if (result["reason"] == "the device has no half") continue;
    REQUIRE((result["status"] == "pass" || result["status"] == "measured" ||
             result["status"] == "fail"));
    CHECK(result["inputs"] >= 4096);
    CHECK(result["cost"]["audited"] > 50);
    CHECK(result["max_ulp"] == result["worst"]["ulp"]);
    CHECK((result["violations"] > 0) == (result["status"] == "fail"));
    if (result["status"] != "fail") continue;
    failed = true;
    const json& witness = result["witnesses"].at(0);
    std::string call = "eval " + result["function"].get<std::string>();
    for (const json& argument : witness["args"]) call += " " + argument.get<std::string>();
    if (contains(name, "_scalar")) continue;  // One lane is no call of these.
    CHECK(run_clprec(call + " --type " + result["type"].get<std::string>() + " --result " +
                     witness["got"].get<std::string>())
              .status == 1);
  }
  CHECK(outcome.status == (failed ? 1 : 0));
}

TEST_CASE("results depend on the seed, but not on the screen or the host's rounding mode") {
  const std::string cases =
      "--function fma,sin,pow,erfc,remquo,native_exp,normalize,convert_from_long_rtp,mul_add "
      "--type float,double --width 1,4";
  const json plain = without_costs(run_faulty(cases, {}));
  CHECK(plain == without_costs(run_faulty(cases + " --screen off", {})));
  CHECK(plain == without_costs(run_faulty(cases, {{"FAULT_HOST_FP", "1"}})));
  CHECK(plain["sin float 1"]["digest"] !=
        run_faulty(cases + " --seed 1", {}).cases().at("sin float 1")["digest"]);
}

TEST_CASE("several workers give the results of one, and isolate a crash as well") {
  const std::string cases =
      "--function ceil,sign,dot,mul_add_off,isnan --mode default,ftz --type float --width 1,2 "
      "--workers ";
  const auto results = [&cases](const char* workers, const Environment& faults) {
    json device = run_faulty(cases + workers, faults).document()["devices"].at(0);
    for (json& result : device["results"]) result.erase("cost");
    return device;
  };
  CHECK(results("3", {}) == results("1", {}));
  const json crashed =
      results("3", {{"FAULT_STAGE", "build"}, {"FAULT_ACTION", "crash"}, {"FAULT_MATCH", "dot("}});
  CHECK(crashed["incidents"].empty());
  for (const json& result : crashed["results"])
    CHECK((result["status"] == "error") == (result["function"] == "dot"));
}

TEST_CASE("a run writes its file, and logs without escape codes") {
  const TemporaryDirectory directory;
  const Outcome outcome = run_clprec("--function add --type float --effort quick --json " +
                                     directory / "run.json" + " --icd " + pocl);
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.out, "0.5000 pass"));
  CHECK(outcome.err.find_first_of("\r\x1b") == std::string::npos);
  const json run = json::parse(read_file(directory / "run.json"));
  CHECK(run["format"] == 1);
  const json& results = run["devices"].at(0)["results"];
  REQUIRE(results.size() == 6);
  CHECK(results[0]["digest"] == results[5]["digest"]);
  CHECK(results[0]["histogram"] ==
        json::array({{{"up_to", 0.5}, {"count", results[0]["inputs"]}}}));
}
