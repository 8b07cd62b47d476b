#include <random>

#include "host/model/describe.hpp"
#include "host/report/known/gate.hpp"
#include "host/report/known/update.hpp"
#include "host/runner/select_cases.hpp"
#include "host/support/build_options.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"

namespace clprec {
namespace {

/// A run of some functions, in which random cases break random rules.
Run run_with_failures(unsigned seed) {
  std::mt19937 random(seed);
  Run run;
  run.effort = "standard";
  DeviceResult& device = run.devices.emplace_back();
  for (const Job& job : plan_jobs({{"sin,cos,exp"}, {}, {}, {"default,ftz"}})) {
    // All widths of a function share a ceiling.
    const double error = random() % 2 == 0 ? 10 : 100;
    for (const int width : job.widths) {
      const Rules rules(*job.function, *job.format, {.mode = job.mode});
      CaseResult& result =
          device.results.emplace_back(unjudged_case(rules, width, Status::pass, ""));
      for (const Finding rule : {Finding::bound, Finding::wrong_nan}) {
        if (random() % 3 != 0) continue;
        result.status = Status::fail;
        Witness& witness = result.witnesses.emplace_back();
        witness.rule = rule;
        if (rule == Finding::bound) witness.ulp = error;
      }
    }
  }
  return run;
}

std::string written_for(const Run& run, const std::string& before = "") {
  KnownFile file = parse_known_file(before);
  update_known(file, {&run, 1});
  return known_file_text(file);
}

std::set<CaseKey> gated_cases(Run run, const std::string& text, bool fail_on_fixed) {
  compare_with_known(parse_known_file(text), "known.txt", fail_on_fixed, {&run, 1});
  std::set<CaseKey> keys;
  for (const CaseChange& change : run.diff->devices.at(0).changes) {
    if (change.fails) keys.insert(change.key);
  }
  return keys;
}

}  // namespace

TEST_CASE("a written file waives just the failures of its run") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Run before = run_with_failures(seed);
    const Run after = run_with_failures(seed + 100);
    const std::string text = written_for(before);
    CHECK(gated_cases(before, text, true).empty());
    std::set<CaseKey> worse;
    const auto old_cases = by_key(before.devices[0].results);
    for (const CaseResult& result : after.devices[0].results) {
      for (const Witness& witness : result.witnesses) {
        const std::vector<Witness>& old = old_cases.at(result.key())->witnesses;
        if (std::none_of(old.begin(), old.end(), [&](const Witness& w) {
              return w.rule == witness.rule && w.ulp >= witness.ulp;
            }))
          worse.insert(result.key());
      }
    }
    CHECK(gated_cases(after, text, false) == worse);
    CHECK(gated_cases(after, written_for(after, text), true).empty());
    CHECK(written_for(before, text) == text);
  }
}

TEST_CASE("updates from the parts of a run give the file of the whole run") {
  const Run whole = run_with_failures(7);
  std::string text;
  for (const char* type : {"double", "half", "float"}) {
    Run part = whole;
    std::erase_if(part.devices[0].results, [type](const CaseResult& c) { return c.type != type; });
    text = written_for(part, text);
  }
  CHECK(text == written_for(whole));
}

TEST_CASE("mangled files of known failures are read or refused") {
  const std::string text =
      "# head\n\n# why\nsin,cos float 2,4 * bound,nan at=ordinary,nan-argument count<=30 <=4.5 "
      "effort=quick seed=3 flaky # bug\n"
      "[NVIDIA]\nfuzz add+div wrong-result as=float:div(x,0):nan program=7\n";
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 1000; ++i)
    accepted += fuzz::known_failures(fuzz::mutated(text, random)) ? 1 : 0;
  CHECK(accepted > 100);
  CHECK(accepted < 900);
}

TEST_CASE("build options read back as they are written") {
  BuildOptions options = parse_build_options("-DA=1 -I inc -cl-std=CL2.0\t-D B -I'two words'");
  options.add_folder("a \"b' c");
  CHECK(options.standard() == "2.0");
  const BuildOptions again = parse_build_options(options.text());
  CHECK(again.macros == std::vector<std::string>{"A=1", "B"});
  CHECK(again.folders == std::vector<std::filesystem::path>{"inc", "two words", "a \"b' c"});
  CHECK_THROWS_AS(parse_build_options("-I"), InputError);
  CHECK_THROWS_AS(parse_build_options("-I 'open"), InputError);
}

}  // namespace clprec
