// A run as a function of its configuration, without a command line.
#include "host/runner/run.hpp"
#include "reference/numbers/text.hpp"
#include "tests/support/run_clprec.hpp"

using namespace clprec;
using namespace clprec::test;

namespace {

RunConfig quick_fabs() {
  RunConfig config;
  config.devices.icds = {pocl};
  config.devices.worker_program = CLPREC_PROGRAM;
  config.cases = {.functions = {"fabs"}, .types = {"float"}, .widths = {"1,4"}};
  config.effort = Effort::quick;
  return config;
}

Run run_to_end(const RunConfig& config) {
  FinishedRun finished = run(config);
  finished.resume_file->conclude(true);
  return std::move(finished.run);
}

}  // namespace

TEST_CASE("a configuration gives the same results as its command line") {
  RunConfig config = quick_fabs();
  config.seed = 7;
  const Run result = run_to_end(config);
  CHECK(exit_status(result) == ExitStatus::good);
  const auto cases = run_clprec(std::string("--icd ") + pocl +
                                " --function fabs --type float --width 1,4 --effort quick --seed 7"
                                " --json -")
                         .cases();
  REQUIRE(result.devices.at(0).results.size() == 2);
  for (const CaseResult& c : result.devices.at(0).results)
    CHECK(cases.at("fabs float " + std::to_string(c.width)).at("digest") == c.digest);
}

TEST_CASE("a configuration with a wrong function of the user's gives a violation") {
  const TemporaryDirectory directory;
  RunConfig config = quick_fabs();
  config.cases.widths = {"1"};
  config.impl = {directory.write("mine.cl", "float mine(float x) { return x; }"), "mine"};
  const Run result = run_to_end(config);
  CHECK(exit_status(result) == ExitStatus::violation);
  CHECK(result.devices.at(0).results.at(0).status == Status::fail);
}

TEST_CASE("a configuration that names no known function is refused") {
  RunConfig config = quick_fabs();
  config.cases.functions = {"fbas"};
  CHECK_THROWS_AS(run(config), InputError);
}
