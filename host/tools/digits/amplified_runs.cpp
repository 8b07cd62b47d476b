#include "host/tools/digits/amplified_runs.hpp"

#include <algorithm>

namespace clprec {

void look_for_shared_errors(Measurement& measurement, std::vector<OutputMoves>& outputs,
                            const std::set<std::string>& widened, DigitsFindings& findings) {
  const auto run_with = [&](float amplitude) {
    RoundingControl control = measurement.at_random(0, 1);
    control.amplitude = amplitude;
    return measurement.run({"amplifying the roundings",
                            {{SiteForm::amplifies, "", widened}},
                            control,
                            measurement.may_stop_early()});
  };
  std::string failure = run_with(0).failure;
  std::vector<std::vector<Envelope>> pairs(outputs.size());
  for (const float amplitude : amplitudes) {
    std::vector<Envelope> pair(outputs.size());
    for (const float signed_amplitude : {amplitude, -amplitude}) {
      if (!failure.empty()) break;
      const ProgramRun run = run_with(signed_amplitude);
      failure = run.failure;
      for (std::size_t o = 0; o < run.outputs.size(); ++o)
        pair[o].add(outputs[o].plain, run.outputs[o]);
    }
    if (!failure.empty()) break;
    bool goes_on = measurement.may_stop_early() && amplitude != amplitudes.back();
    for (std::size_t o = 0; o < outputs.size(); ++o) {
      pairs[o].push_back(std::move(pair[o]));
      goes_on = goes_on || needs_more_noise(outputs[o], pairs[o], measurement.repeatability());
    }
    if (!goes_on) break;
    measurement.runner.planned_runs += 2;
  }
  bool is_steady = pairs[0].size() == amplitudes.size();
  for (std::size_t o = 0; o < outputs.size(); ++o) {
    outputs[o].shared = shared_errors(outputs[o], pairs[o], measurement.repeatability());
    if (!pairs[o].empty()) {
      outputs[o].responses = responses_to(pairs[o][0], outputs[o]);
      outputs[o].may_be_all_error = swollen_by(pairs[o][0], outputs[o]);
    }
    is_steady = is_steady && !may_hide_step(measurement.config.tolerance.value_or(0), outputs[o],
                                            pairs[o], measurement.repeatability());
  }
  if (is_steady && widened.empty()) measurement.shows_convergence = true;
  const std::string note =
      "An error that every rounding shares could not be looked for, since with far larger "
      "roundings the program " +
      failure + ".";
  if (pairs[0].empty() && std::ranges::count(findings.notes, note) == 0)
    findings.notes.push_back(note);
}

}  // namespace clprec
