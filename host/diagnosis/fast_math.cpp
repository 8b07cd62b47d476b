#include "host/diagnosis/fast_math.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/diagnosis/liberties.hpp"
#include "host/precision/findings_text.hpp"
#include "host/precision/luck.hpp"
#include "host/precision/verdicts.hpp"

namespace clprec {
namespace {

/// Whether an output changes grossly. An integer that moves by 1 may just be rounded the other way.
bool is_spoilt(const RunDifference& found) {
  return std::ranges::any_of(found.outputs, [](const OutputDifference& output) {
    return output.differences.is_gross() &&
           (output.format != nullptr || output.differences.max_absolute > 1);
  });
}

/// Calls `visit` with each text of options with which the variant is compiled or linked.
void visit_options(WorkloadVariant& variant, const std::function<void(std::string&)>& visit) {
  for (std::vector<ProgramUnit>& units : variant.programs) {
    for (ProgramUnit& unit : units) visit(unit.options);
  }
  for (auto& [program, options] : variant.link_options) visit(options);
}

WorkloadVariant without_options(const Workload& workload, const std::set<std::string>& dropped) {
  WorkloadVariant variant = as_recorded(workload);
  visit_options(variant, [&dropped](std::string& options) {
    if (relaxing_options(options).empty()) return;
    std::vector<std::string> words = option_words(options).value();
    std::erase_if(words, [&dropped](const std::string& word) { return dropped.contains(word); });
    options = fmt::format("{}", fmt::join(words, " "));
  });
  return variant;
}

/// Of `options`, which are enough to drop together, the fewest that are still enough.
std::set<std::string> fewest_to_drop(
    const std::set<std::string>& options,
    const std::function<bool(const std::set<std::string>&)>& is_enough) {
  std::set<std::string> dropped = options;
  for (const std::string& option : options) {
    dropped.erase(option);
    if (dropped.empty() || !is_enough(dropped)) dropped.insert(option);
  }
  return dropped;
}

}  // namespace

std::string advice_to_drop(const std::set<std::string>& options) {
  return fmt::format("Drop {} from the build options.", fmt::join(options, " and "));
}

std::optional<DifferenceCause> blame_options(const UserKernel& kernel, const Target& target,
                                             const Sizes& local, const Observations& seen) {
  if (!is_spoilt(seen.relaxed)) return std::nullopt;
  const std::set<std::string> all = relaxing_options(kernel);
  std::set<std::string> dropped = all;
  RepeatNoise noise = seen.noise;
  try {
    const KernelRun plain = kernel.run(target, {.local = local, .dropped = all});
    const auto change_with = [&](const KernelVariant& variant) {
      return difference_between(kernel.run(target, variant), plain);
    };
    // An output that any change of rounding upsets is no fault of the options.
    const RunDifference rounding =
        change_with({.local = local, .switched = {CauseKind::contraction}, .dropped = all});
    for (const OutputDifference& output : rounding.outputs)
      noise[output.place] = std::max(noise[output.place], output.differences.normwise);
    if (!is_spoilt(seen.relaxed.beyond(noise))) return std::nullopt;
    dropped = fewest_to_drop(all, [&](const std::set<std::string>& fewer) {
      return !is_spoilt(change_with({.local = local, .dropped = fewer}).beyond(noise));
    });
  } catch (const KernelFailure&) {  // NOLINT(bugprone-empty-catch)
    // The options stay suspects together.
  }
  const RunDifference found = seen.relaxed.beyond(noise);
  return DifferenceCause{
      .kind = CauseKind::fast_math,
      .device = "",
      .evidence = fmt::format("The results with and without {} are far apart: {}.",
                              fmt::join(dropped, " and "), found.text()),
      .change = advice_to_drop(dropped),
      .fails = found.exceeds_tolerance(),
      .difference = found,
      .bars_tolerance = true};
}

std::optional<DifferenceCause> blame_options_for_error(PrecisionStudy& precision) try {
  const Study& study = precision.study.value();
  PrecisionFindings& findings = precision.findings;
  const auto error_without = [&](const std::set<std::string>& dropped) {
    return study.largest_error(without_options(study.model.workload, dropped),
                               precision.inputs().devices);
  };
  const std::optional<double> tolerance = findings.questions.tolerance;
  WorkloadVariant recorded = as_recorded(study.model.workload);
  std::set<std::string> all;
  visit_options(recorded, [&all](const std::string& text) { all.merge(relaxing_options(text)); });
  double error = 0;
  for (const OutputFinding& output : findings.outputs)
    error = std::max(error, output.error.largest());
  if (all.empty() || error <= tolerance.value_or(0) || has_unknown_error(findings))
    return std::nullopt;
  const double least = error_without(all);
  const bool meets = tolerance && least <= *tolerance;
  const bool is_far_less = noise_margin * least < error;
  if (!meets && !is_far_less) return std::nullopt;
  const std::set<std::string> dropped = fewest_to_drop(all, [&](const auto& fewer) {
    const double rest = error_without(fewer);
    return (!meets || rest <= *tolerance) && (!is_far_less || noise_margin * rest < error);
  });
  const std::string evidence = fmt::format(
      "The largest error is {} with {}, and {} without.", relative_text(error),
      fmt::join(dropped, " and "), relative_text(dropped == all ? least : error_without(dropped)));
  if (!meets || !is_far_less || findings.as_written != ToleranceVerdict::misses ||
      !can_recommend(without_options(study.model.workload, dropped), study, precision.inputs(),
                     findings)) {
    findings.notes.push_back(evidence);
    return std::nullopt;
  }
  // The simulation for this test has none of the relaxing options.
  LuckTest luck_test(study, *tolerance, precision.inputs().random_seconds);
  if (const double usual = luck_test.error_without_luck({}); usual > *tolerance) {
    findings.notes.push_back(fmt::format("{} But that is luck: with other roundings it can be {}.",
                                         evidence, relative_text(usual)));
    return std::nullopt;
  }
  if (luck_test.has_failed() && !std::ranges::contains(findings.notes, luck_is_untested))
    findings.notes.emplace_back(luck_is_untested);
  findings.conclusion = fmt::format("{} {} The types can stay.", evidence, advice_to_drop(dropped));
  // If double is the widest type, some of the code may be in float.
  const Format& widest = *study.model.widest;
  findings.recommendation = widest.narrow() ? std::optional(choice_of(widest)) : std::nullopt;
  findings.patch.reset();
  findings.widened.clear();
  findings.host_changes.clear();
  findings.trials.clear();
  return DifferenceCause{CauseKind::fast_math, "", evidence, advice_to_drop(dropped), true};
} catch (const WorkerLost& lost) {
  precision.findings.notes.push_back(
      fmt::format("The code does not run without its relaxing options: {}", lost.what()));
  return std::nullopt;
}

}  // namespace clprec
