#include "host/tools/digits/amplified_runs.hpp"

#include <algorithm>

namespace clprec {
namespace {

class AmplifiedRuns {
 public:
  AmplifiedRuns(Measurement& measurement, std::vector<OutputMoves>& outputs,
                const std::set<std::string>& widened)
      : measurement_(measurement), outputs_(outputs), code_{SiteForm::amplifies, "", widened} {}

  void run() {
    const Repeatability repeatability = measurement_.repeatability();
    run_with(code_, measurement_.once(RoundingWay::usual));
    const std::vector<Envelope> reseeded = run_pair(code_, opposite_noise(amplitudes[0], 1));
    std::vector<std::vector<Envelope>> pairs(outputs_.size());
    for (const float amplitude : amplitudes) {
      std::vector<Envelope> pair = run_pair(code_, opposite_noise(amplitude, 0));
      bool goes_on = measurement_.may_stop_early() && amplitude != amplitudes.back();
      for (std::size_t o = 0; o < outputs_.size(); ++o) {
        pairs[o].push_back(std::move(pair[o]));
        goes_on = goes_on || needs_more_noise(outputs_[o], pairs[o], repeatability);
      }
      if (!goes_on || is_hopeless_) break;
      measurement_.runner.planned_runs += 2;
    }
    bool is_steady = pairs[0].size() == amplitudes.size();
    for (std::size_t o = 0; o < outputs_.size(); ++o) {
      OutputMoves& output = outputs_[o];
      output.shared = shared_errors(output, pairs[o], reseeded[o], repeatability);
      output.responses = responses_to(pairs[o][0], reseeded[o], output);
      output.failure_with_noise = failure_;
      is_steady = is_steady && !may_hide_step(measurement_.config.tolerance.value_or(0), output,
                                              pairs[o], repeatability);
    }
    if (is_steady && code_.widened.empty()) measurement_.shows_convergence = true;
    if (measurement_.config.tolerance) look_for_limits(*measurement_.config.tolerance);
  }

 private:
  using Controls = std::array<RoundingControl, 2>;

  void look_for_limits(double tolerance) {
    std::vector<LimitTest> tests;
    tests.reserve(outputs_.size());
    for (const OutputMoves& output : outputs_)
      tests.emplace_back(output, measurement_.repeatability(), tolerance);
    const auto add_pair = [&](const SwappedCode& code, const Controls& controls) {
      if (std::ranges::none_of(tests, &LimitTest::is_open)) return;
      measurement_.runner.planned_runs += 2;
      // The program may get through with other noise than in the last run.
      is_hopeless_ = false;
      const std::vector<Envelope> pair = run_pair(code, controls);
      for (std::size_t o = 0; o < tests.size(); ++o) tests[o].add(pair[o]);
    };
    using enum RoundingWay;
    for (const float width : shaking_widths) add_pair(code_, opposite_noise(width, 0, shaken));
    for (LimitTest& test : tests) test.reopen_for_unreached();
    add_pair({SiteForm::rounds_at_random, "", code_.widened},
             {measurement_.once(shaken), measurement_.once(shaken_back)});
    for (std::size_t o = 0; o < tests.size(); ++o)
      outputs_[o].limit_suspects = tests[o].may_be_at_limit();
  }

  Controls opposite_noise(float amplitude, std::uint32_t seed_offset,
                          RoundingWay way = RoundingWay::usual) const {
    RoundingControl control = measurement_.once(way);
    control.seed += seed_offset * 0x85ebca6bU;
    Controls controls{control, control};
    controls[0].amplitude = amplitude;
    controls[1].amplitude = -amplitude;
    return controls;
  }

  ProgramRun run_with(const SwappedCode& code, const RoundingControl& control) {
    ProgramRun run = measurement_.run(
        {"amplifying the roundings", code, control, measurement_.may_stop_early()});
    if (failure_.empty()) failure_ = run.failure;
    // Without widened kernels, one that cannot be swapped is a doubt of its own.
    is_hopeless_ = (!code_.widened.empty() && !run.kernels.unswapped.empty()) ||
                   std::ranges::all_of(run.outputs, [](const OutputReading& output) {
                     return output.values.empty();
                   });
    return run;
  }

  /// The moves of each output.
  std::vector<Envelope> run_pair(const SwappedCode& code, const Controls& controls) {
    std::vector<Envelope> pair(outputs_.size());
    for (const RoundingControl& control : controls) {
      if (is_hopeless_) break;
      const ProgramRun run = run_with(code, control);
      for (std::size_t o = 0; o < outputs_.size(); ++o)
        pair[o].add(outputs_[o].plain, run.outputs[o]);
    }
    return pair;
  }

  Measurement& measurement_;
  std::vector<OutputMoves>& outputs_;
  SwappedCode code_;
  std::string failure_;
  /// No further run can check a number, as after one that has passed its time limit.
  bool is_hopeless_ = false;
};

}  // namespace

void look_for_shared_errors(Measurement& measurement, std::vector<OutputMoves>& outputs,
                            const std::set<std::string>& widened) {
  AmplifiedRuns(measurement, outputs, widened).run();
}

}  // namespace clprec
