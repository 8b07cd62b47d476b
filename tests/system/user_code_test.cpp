// --impl, --inputs, --range, replay commands and reproducers.
#include <sys/wait.h>

#include "tests/support/run_clprec.hpp"

using namespace clprec::test;

namespace {

constexpr const char* roots = R"(
float good(float x) { return (float)sqrt((double)x); }
float bad_in_large_launches(float x) { return x == 9 && get_global_size(0) > 2000 ? 4 : good(x); }
)";

Outcome run_impl(const std::string& impl, const std::string& more = "") {
  return run_clprec("--function sqrt --type float --effort quick --json - --impl " + impl + " " +
                    more + " --icd " + pocl);
}

int shell(const std::string& command) { return WEXITSTATUS(std::system(command.c_str())); }

}  // namespace

TEST_CASE("the user's function is judged and timed beside the built-in") {
  const TemporaryDirectory directory;
  directory.write("roots.h", roots);
  const Outcome outcome =
      run_impl(directory.write("mine.cl", "\xef\xbb\xbf#include \"roots.h\"\r\n") + ":good");
  CHECK(outcome.status == 0);
  REQUIRE(outcome.cases().size() == 1);
  const json result = outcome.cases().at("sqrt float 1");
  CHECK(result["max_ulp"] <= 0.5);
  CHECK(result["cost"]["kernel_ns"] > 0);
  CHECK(result["builtin"]["kernel_ns"] > 0);
}

TEST_CASE("code that does not compile shows the compiler's log") {
  const TemporaryDirectory directory;
  const Outcome outcome =
      run_impl(directory.write("mine.cl", "\nfloat f(float x) { return misspelt; }") + ":f");
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.err, "mine.cl:2"));
  CHECK(contains(outcome.err, "misspelt"));
  CHECK(run_impl(directory.write("mine.cl", roots) + ":absent").status == 2);
}

TEST_CASE("given inputs replace the generated ones") {
  const TemporaryDirectory directory;
  const std::string impl = directory.write("mine.cl", roots) + ":bad_in_large_launches";
  const json listed =
      run_impl(impl, "--inputs " + directory.write("in.csv", "x\r\n4\r\n9\r\n2\r\n"))
          .cases()
          .at("sqrt float 1");
  CHECK(listed["inputs"] == 3);
  CHECK(listed["violations"] == 1);
  CHECK(run_impl(impl, "--range -1:8").status == 0);
  CHECK(run_impl(impl, "--range 8.999:9.001").cases().at("sqrt float 1")["violations"] == 1);
}

TEST_CASE("a replay command and a reproducer keep the launch size") {
  const TemporaryDirectory directory;
  const std::string impl = directory.write("mine.cl", roots) + ":bad_in_large_launches";
  const Outcome outcome = run_impl(impl, "--reproducer " + directory / "out");
  const std::string replay = outcome.cases().at("sqrt float 1")["witnesses"].at(0)["replay"];
  CHECK(contains(outcome.err, replay + " --icd " + pocl));
  const std::string arguments = replay.substr(replay.find(' '));
  CHECK(run_clprec(arguments + " --icd " + pocl).status == 1);
  CHECK(run_clprec(arguments.substr(0, arguments.rfind(' ')) + " 1 --icd " + pocl).status == 0);

  directory.write("pocl.icd", pocl);
  const auto run_program = [&](const std::string& source) {
    REQUIRE(shell(C_COMPILER " -std=c99 -Wall -Wextra -Werror " + source +
                  " -x none " OPENCL_LIBRARY " -o " + directory / "a.out") == 0);
    return shell("OCL_ICD_VENDORS=" + directory / "" + " " + directory / "a.out" + " >/dev/null");
  };
  const std::string path = directory / "out/device0-sqrt-float-default-bound.c";
  CHECK(run_program(path) == 1);
  std::string mended = read_file(path);
  mended.replace(mended.find("> 2000"), 6, "< 2000");
  CHECK(run_program(directory.write("mended.c", mended)) == 0);
}
