// A driver that crashes, hangs or cannot build costs only the case at fault.
#include "tests/support/run_clprec.hpp"

using namespace clprec::test;

namespace {

constexpr const char* six_cases = "--function ceil,floor,fabs --type float --width 1,4";

/// The names of the cases among `six_cases` that did not pass.
std::string errors_of(const Outcome& outcome) {
  const auto cases = outcome.cases();
  REQUIRE(cases.size() == 6);
  std::string names;
  for (const auto& [name, result] : cases) {
    if (result["status"] == "pass") continue;
    names += (result["status"] == "error" ? "" : "not an error: ") + name + ";";
  }
  return names;
}

}  // namespace

TEST_CASE("a launch that crashes, exits, fails or hangs costs one case") {
  // The hang comes last, so that the driver has cached every kernel and no compilation can meet the
  // short time-out.
  const std::vector<std::pair<std::string, std::string>> reasons{
      {"crash", "signal 11"},
      {"exit", "exited with status 0"},

      {"error", "clEnqueueNDRangeKernel returned CL_OUT_OF_RESOURCES"},
      {"hang", "no progress for 5 s"}};
  for (const auto& [action, reason] : reasons) {
    INFO(action);
    const std::string timeout = action == "hang" ? " --timeout 5" : "";
    const Outcome outcome = run_faulty(six_cases + timeout, {{"FAULT_STAGE", "launch"},
                                                             {"FAULT_ACTION", action},
                                                             {"FAULT_MATCH", "floor"},
                                                             {"FAULT_WIDTH", "4"}});
    CHECK(outcome.status == 3);
    CHECK(errors_of(outcome) == "floor float 4;");
    CHECK(contains(outcome.cases().at("floor float 4")["reason"], reason));
    CHECK(contains(outcome.cases().at("floor float 4")["reason"], "planted"));
    CHECK_FALSE(contains(outcome.err, "\x1b"));
    CHECK(contains(outcome.err, "floor float timed out") == (action == "hang"));
  }
}

TEST_CASE("a build that fails or crashes costs one function, not its whole batch") {
  for (const std::string action : {"error", "crash"}) {
    INFO(action);
    const Outcome outcome = run_faulty(
        six_cases,
        {{"FAULT_STAGE", "build"}, {"FAULT_ACTION", action}, {"FAULT_MATCH", "test_floor"}});
    CHECK(outcome.status == 3);
    CHECK(errors_of(outcome) == "floor float 1;floor float 4;");
    CHECK(contains(outcome.cases().at("floor float 1")["reason"],
                   action == "error" ? "planted build failure" : "signal 11"));
  }
}

TEST_CASE("a missing overload costs one width") {
  const Outcome outcome = run_faulty(
      six_cases, {{"FAULT_PRELUDE",
                   "float one(float x) { return floor(x); }\n#undef floor\n#define floor one"}});
  CHECK(errors_of(outcome) == "floor float 4;");
}

TEST_CASE("a crash that does not come again is still reported") {
  const TemporaryDirectory directory;
  const Outcome outcome = run_faulty(
      six_cases,
      {{"FAULT_STAGE", "launch"}, {"FAULT_ACTION", "crash"}, {"FAULT_ONCE", directory / "once"}});
  CHECK(outcome.status == 3);
  CHECK(errors_of(outcome).empty());
  CHECK(contains(outcome.document()["devices"][0]["incidents"].at(0), "signal 11"));
}

TEST_CASE("a device that can run nothing is given up at once") {
  const Outcome outcome =
      run_faulty("--type float", {{"FAULT_STAGE", "build"}, {"FAULT_ACTION", "crash"}});
  CHECK(outcome.status == 3);
  const auto cases = outcome.cases();
  CHECK(cases.at("sin float 1")["status"] == "error");
  for (const auto& [name, result] : cases) {
    INFO(name << ": " << result["reason"]);
    REQUIRE(
        (result["status"] == "skip" || contains(result["reason"], "cannot run a trivial kernel")));
  }
}

TEST_CASE("a driver that crashes on loading does not stop the others") {
  const Outcome outcome = run_faulty(six_cases + std::string(" --icd ") + pocl,
                                     {{"FAULT_STAGE", "load"}, {"FAULT_ACTION", "crash"}});
  CHECK(outcome.status == 3);
  CHECK(errors_of(outcome).empty());
  CHECK(contains(outcome.document()["absent"].at(0)["reason"], "signal 11"));
}
