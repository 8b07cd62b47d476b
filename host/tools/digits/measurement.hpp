// The runs of a program so far, and what they have shown of its outputs.
#pragma once

#include "host/tools/digits/findings.hpp"
#include "host/tools/digits/moves.hpp"
#include "host/tools/digits/program_runs.hpp"

namespace clprec {

/// A single run that asks a `question` by making a `change` that no device makes. So a failure of
/// the program is no finding, but leaves the question open.
struct ProbingRun {
  const char* activity;
  const char* question;
  const char* change;
  RoundingWay way;
  Envelope OutputMoves::* series;
};

inline constexpr std::array probes{
    ProbingRun{"looking for stalls", "an iteration stalls", "equal values round differently",
               RoundingWay::afresh, &OutputMoves::afresh},
    ProbingRun{"looking for hidden losses", "a rounding hides an earlier loss",
               "every inexact result moves by an ulp", RoundingWay::exaggerated,
               &OutputMoves::exaggerated}};

struct Measurement {
  explicit Measurement(const DigitsConfig& asked) : config(asked), runner(asked) {}

  Repeatability repeatability() const {
    if (results_repeat) return Repeatability::same_results;
    if (is_sent_other_data) return Repeatability::unseeded;
    return kernels.rounding.has_atomics ? Repeatability::order_of_atomics
                                        : Repeatability::unexplained;
  }

  /// The control of run number `run` in a series of `runs`, in which every line rounds at random.
  RoundingControl at_random(std::uint32_t run, std::uint32_t runs) const {
    return {.seed = static_cast<std::uint32_t>(config.seed) * 0x9e3779b9U + 0x7f4a7c15U,
            .run = run,
            .runs = runs,
            .lines = UINT32_MAX,
            .fuses = fuses,
            .moves_arguments = !config.has_exact_arguments};
  }

  /// The control of a run that belongs to no series.
  RoundingControl once(RoundingWay way) const {
    RoundingControl control = at_random(0, 1);
    control.way = way;
    return control;
  }

  /// Runs the program, and notes its kernels.
  ProgramRun run(RerunPlan plan) {
    if (plan.code) plan.code->options += checked_options;
    ProgramRun done = runner.run(plan);
    if (plan.code && plan.code->widened.empty()) kernels.add(done.kernels);
    if (plan.code && done.traffic.launches() > plain_traffic.launches()) shows_convergence = true;
    return done;
  }

  /// An iteration has lost its digits on the way, and nothing shows that it makes up for that.
  bool may_stop_early() const { return !lost_argument.empty() && !shows_convergence; }

  /// Adds a run to one series of each output.
  void add(const ProgramRun& done, Envelope OutputMoves::* series) {
    for (std::size_t o = 0; o < outputs.size(); ++o)
      (outputs[o].*series).add(outputs[o].plain, done.outputs[o]);
  }

  const DigitsConfig& config;
  ProgramRunner runner;
  std::vector<OutputMoves> outputs;
  /// Whether all plain runs read the same from their devices, and if not, whether the host is why.
  bool results_repeat = true;
  bool is_sent_other_data = false;
  DeviceTraffic plain_traffic;
  /// DeviceTraffic::first_lost_argument of a random run.
  std::string lost_argument;
  /// More noise delays an iteration. It has converged if the program then makes more launches, or
  /// if even the largest noise leaves the outputs within the tolerance.
  bool shows_convergence = false;
  /// Those of all runs with swapped kernels, but for those in double.
  LaunchedKernels kernels;
  /// Whether the lines that do not round at random fuse products, and the outputs if no line does.
  bool fuses = true;
  std::vector<OutputReading> unrounded;
  /// The further build options with which the rewritten kernels have passed their check.
  std::string checked_options;
};

}  // namespace clprec
