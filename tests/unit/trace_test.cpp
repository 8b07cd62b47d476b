#include "host/recording/trace_file.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"

namespace clprec {

TEST_CASE("Changed steps of a trace are read or refused") {
  std::string steps;
  for (const Step& step : std::vector<Step>{
           {.kind = StepKind::data, .text = "12345678"},
           {.kind = StepKind::program, .id = 1, .sources = {{"", "kernel void k() {}"}}},
           {.kind = StepKind::create, .range = {5, 0, 16}},
           {.kind = StepKind::write, .range = {5, 0, 8}, .pieces = {sizeof(TraceHeader)}},
           {.kind = StepKind::fill, .range = {5, 8, 8}, .text = "abcd"},
           {.kind = StepKind::copy, .range = {5, 0, 4}, .from = {5, 8, 4}},
           {.kind = StepKind::launch, .id = 1, .global = {4}, .arguments = {{{5, 0, 16}}}},
           {.kind = StepKind::release, .range = {5}},
           {.kind = StepKind::end}})
    append_step(step, steps);
  REQUIRE(fuzz::trace_steps(steps));
  std::mt19937 random(1);
  constexpr int tries = 3000;
  int accepted = 0;
  for (int i = 0; i < tries; ++i) {
    std::string changed = steps;
    for (auto edits = 1 + random() % 3; edits > 0; --edits)
      changed[random() % changed.size()] = static_cast<char>(random() >> random() % 32);
    accepted += fuzz::trace_steps(changed) ? 1 : 0;
  }
  CHECK(accepted > tries / 50);
  CHECK(accepted < tries - tries / 10);
}

}  // namespace clprec
