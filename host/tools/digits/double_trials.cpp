#include "host/tools/digits/double_trials.hpp"

#include <fmt/ranges.h>

#include "host/precision/findings_text.hpp"
#include "host/support/terminal.hpp"
#include "host/tools/digits/amplified_runs.hpp"
#include "host/tools/digits/confirming_runs.hpp"
#include "host/tools/digits/judge_output.hpp"

namespace clprec {
namespace {

/// The first trial has the kernels of the lines that together make this share of the error.
constexpr double leading_share = 0.95;
/// The leading kernels; all kernels; and all with exact arguments.
constexpr std::size_t most_trials = 3;
/// One run takes the plain run's place.
constexpr std::size_t fixed_runs_of_trial = 1 + probes.size();

class DoubleTrials {
 public:
  DoubleTrials(Measurement& measurement, DigitsFindings& findings)
      : measurement_(measurement), findings_(findings), tolerance_(measurement.config.tolerance) {}

  void run() {
    if (tolerance_) findings_.need = DoubleNeed::unknown;
    if (!measurement_.kernels.have_double) {
      findings_.conclusion = "Double was not tried, since the device lacks it.";
      return;
    }
    const bool moves_arguments = !measurement_.config.has_exact_arguments;
    const std::set<std::string>& all = measurement_.kernels.names;
    const std::set<std::string> leading = leading_kernels();
    DoubleTrial trial = tried(leading.empty() ? all : leading, moves_arguments);
    if (is_short(trial) && trial.kernels.size() < all.size()) trial = tried(all, moves_arguments);
    const bool has_arguments =
        std::ranges::any_of(measurement_.kernels.rounding.lines, [this](std::uint32_t number) {
          return !measurement_.runner.server().line(number).argument.empty();
        });
    if (is_short(trial) && moves_arguments && has_arguments) trial = tried(all, false);
    conclude(trial, moves_arguments && !trial.moves_arguments);
  }

 private:
  bool is_short(const DoubleTrial& trial) const {
    return tolerance_ && trial.error && trial.verdict != ToleranceVerdict::meets;
  }

  std::set<std::string> leading_kernels() const {
    std::set<std::string> kernels;
    double share = 0;
    for (auto line = findings_.lines.begin();
         line != findings_.lines.end() && share < leading_share; share += line++->share)
      kernels.insert(line->kernels.begin(), line->kernels.end());
    return kernels;
  }

  /// Empty if the run is of no use, and then `obstacle_` says why.
  std::optional<ProgramRun> run_with(const SwappedCode& code, const RoundingControl& control) {
    ProgramRun run = measurement_.run({"trying double inside the kernels", code, control});
    obstacle_ = run.obstacle();
    return obstacle_.empty() ? std::optional(std::move(run)) : std::nullopt;
  }

  /// A run of the widened code takes the plain run's place. What error is left in it shows as
  /// always: it is rounded at random, where it stores floats and in the other kernels.
  DoubleTrial tried(const std::set<std::string>& kernels, bool moves_arguments) {
    DoubleTrial& trial = findings_.trials.emplace_back(
        DoubleTrial{std::vector(kernels.begin(), kernels.end()), moves_arguments});
    // The last plain run follows.
    measurement_.runner.planned_runs = measurement_.runner.runs_done() + fixed_runs_of_trial +
                                       measurement_.config.runs + usual_amplified_runs + 1;
    std::optional<ProgramRun> run = run_with({SwappedCode::strict, "", kernels}, {});
    if (!run) return trial;
    std::vector<OutputMoves> outputs;
    for (std::size_t o = 0; o < run->outputs.size(); ++o)
      outputs.push_back(measurement_.outputs[o].from_other_run(std::move(run->outputs[o])));
    const auto add_run = [&](RoundingControl control, Envelope OutputMoves::* series) {
      control.moves_arguments = moves_arguments;
      run = run_with({SiteForm::rounds_at_random, "", kernels}, control);
      if (!run) {
        trial = {trial.kernels, moves_arguments};
        return false;
      }
      for (std::size_t o = 0; o < outputs.size(); ++o)
        (outputs[o].*series).add(outputs[o].plain, run->outputs[o]);
      judge(outputs, trial);
      return true;
    };
    const auto runs = static_cast<std::uint32_t>(measurement_.config.runs);
    for (std::uint32_t r = 0; r < runs && trial.verdict != ToleranceVerdict::misses; ++r) {
      if (!add_run(measurement_.at_random(r, runs), &OutputMoves::random)) return trial;
    }
    if (trial.verdict == ToleranceVerdict::misses) return trial;
    for (const ProbingRun& probe : probes) {
      if (!add_run(measurement_.once(probe.way), probe.series)) return trial;
    }
    look_for_shared_errors(measurement_, outputs, kernels);
    confirm_misses(measurement_, outputs, kernels, moves_arguments);
    judge(outputs, trial);
    return trial;
  }

  void judge(const std::vector<OutputMoves>& outputs, DoubleTrial& trial) {
    trial.error = 0;
    trial.verdict = ToleranceVerdict::meets;
    for (const OutputMoves& output : outputs) {
      const OutputDigits digits = judge_output(output, measurement_.repeatability(), tolerance_);
      trial.error = std::max(*trial.error, digits.error.value_or(0));
      if (digits.verdict == ToleranceVerdict::meets || trial.verdict == ToleranceVerdict::misses)
        continue;
      trial.verdict = digits.verdict;
      if (!digits.doubts.empty()) doubt_ = fmt::format("in {}, {}", digits.name, digits.doubts[0]);
    }
  }

  void conclude(const DoubleTrial& last, bool needs_arguments) {
    if (!last.error) {
      findings_.conclusion = fmt::format("Double could not be tried, since {}.", obstacle_);
      return;
    }
    const std::string left = fmt::format(
        "With {} in double inside{}{}, the error is {}",
        last.kernels.size() > 1 && last.kernels.size() == measurement_.kernels.names.size()
            ? "all kernels"
            : fmt::format("{}", fmt::join(at_most(last.kernels, 5), ", ")),
        measurement_.kernels.use_fast_math ? " and without fast math" : "",
        needs_arguments ? ", and with exact arguments" : "",
        *last.error == 0 ? "below the digits that are shown" : relative_text(*last.error));
    if (!tolerance_) {
      findings_.conclusion = left + ". --tolerance tells whether that is enough.";
    } else if (last.verdict == ToleranceVerdict::misses) {
      findings_.need = DoubleNeed::buffers;
      findings_.conclusion = fmt::format(
          "{}. By that estimate, the buffers{} must be double too. Whether that suffices was not "
          "tried; 'clprec analyze --tolerance' measures both.",
          left, measurement_.kernels.take_local_floats ? " or the kernels' local arguments" : "");
    } else if (last.verdict == ToleranceVerdict::unknown || !findings_.doubts.empty()) {
      findings_.conclusion =
          fmt::format("{}. It is unknown whether that is enough, since {}.", left,
                      findings_.doubts.empty() ? doubt_ : findings_.doubts[0]);
    } else {
      findings_.need = needs_arguments ? DoubleNeed::arguments : DoubleNeed::inside_kernels;
      findings_.conclusion =
          left + (needs_arguments ? ". So the float arguments must be double too, unless they are "
                                    "exact. The buffers can keep their types."
                                  : ". That is enough: the buffers can keep their types.");
    }
  }

  Measurement& measurement_;
  DigitsFindings& findings_;
  std::optional<double> tolerance_;
  /// Why the last trial did not run, and why it has no verdict.
  std::string obstacle_;
  std::string doubt_;
};

}  // namespace

std::size_t most_runs_of_trials(const DigitsConfig& config) {
  const std::size_t of_one = fixed_runs_of_trial + config.runs + most_amplified_runs;
  return config.tolerance ? most_trials * (of_one + most_confirming_runs(config)) : of_one;
}

void try_double_inside(Measurement& measurement, DigitsFindings& findings) {
  DoubleTrials(measurement, findings).run();
}

}  // namespace clprec
