#include "host/tools/digits/confirming_runs.hpp"

#include <algorithm>
#include <bit>

#include "host/tools/digits/judge_output.hpp"
#include "host/tools/digits/miss_test.hpp"

namespace clprec {
namespace {

/// The runs of one seed spread their choices evenly, so they depend on each other. Each such series
/// gets a new seed, which makes it independent of the runs that chose the numbers to watch.
RoundingControl confirming_control(const Measurement& measurement, std::uint32_t run) {
  RoundingControl control = measurement.at_random(run % most_strata, most_strata);
  control.seed += (run / most_strata + 1) * 0x85ebca6bU;
  control.way = RoundingWay::unbiased;
  return control;
}

}  // namespace

std::size_t most_confirming_runs(const DigitsConfig& config) {
  return config.tolerance
             ? 4 * std::bit_floor(std::max<std::size_t>(config.runs, MissTest::least_runs))
             : 0;
}

void confirm_misses(Measurement& measurement, std::vector<OutputMoves>& outputs,
                    const std::set<std::string>& widened, bool moves_arguments) {
  const std::optional<double> tolerance = measurement.config.tolerance;
  if (!tolerance) return;
  std::map<std::size_t, MissTest> tests;
  for (std::size_t o = 0; o < outputs.size(); ++o) {
    if (judge_output(outputs[o], measurement.repeatability(), tolerance).awaits_confirming)
      tests.try_emplace(o, outputs[o], measurement.repeatability(), *tolerance,
                        measurement.kernels.rounding.jumps);
  }
  for (std::uint32_t r = 0; r < most_confirming_runs(measurement.config); ++r) {
    std::erase_if(tests, [](const auto& entry) { return !entry.second.is_open(); });
    if (tests.empty()) return;
    ++measurement.runner.planned_runs;
    RoundingControl control = confirming_control(measurement, r);
    control.moves_arguments = moves_arguments;
    const ProgramRun run = measurement.run(
        {"confirming a miss", {{SiteForm::rounds_at_random, "", widened}}, control});
    // A program may rely on a constant having one value, so its failure here is no finding.
    if (!run.failure.empty()) return;
    for (auto& [o, test] : tests) {
      test.add(run.outputs[o]);
      outputs[o].miss_evidence = test.evidence();
      if (!widened.empty() && test.evidence() == MissEvidence::confirmed) return;
    }
  }
}

}  // namespace clprec
