// Draws the conclusions from what the experiments on each device, and Oclgrind, showed.
#include "host/diagnosis/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/across_devices.hpp"
#include "host/diagnosis/against_double.hpp"
#include "host/diagnosis/experiments.hpp"
#include "host/diagnosis/fast_math.hpp"
#include "host/diagnosis/group_sizes.hpp"
#include "host/diagnosis/liberties.hpp"
#include "host/diagnosis/miscompilation.hpp"
#include "host/measure/buffer_values.hpp"
#include "host/support/terminal.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr const char* mend_first = "Mend the kernel's fault, and try again.";

class Diagnostician {
 public:
  Diagnostician(const UserKernel& kernel, const std::vector<Target>& targets,
                const DiagnosisOptions& options)
      : kernel_(kernel),
        targets_(targets),
        options_(options),
        diagnosis_{kernel.name},
        oclgrind_(kernel, options.timeout, options.questions.are_asked()),
        faults_(kernel, oclgrind_, diagnosis_) {
    for (const Target& target : targets) diagnosis_.devices.push_back({target.info});
  }

  Diagnosis run() {
    observe();
    if (!targets_.empty()) note_what_oclgrind_missed(faults_.check(usual_group_));
    for (const auto& [d, seen] : seen_) note_outputs(d);
    look_for_faults_on_devices();
    std::vector<Build> builds;
    for (const auto& [d, seen] : seen_) builds.push_back(build_on(d));
    BuildJudge judge(kernel_, oclgrind_, faults_, builds);
    for (const auto& [d, seen] : seen_) {
      explain_repeats(d, judge);
      explain_switches(d, judge);
      explain_options(d);
      explain_groups(d, judge);
    }
    for (auto a = seen_.begin(); a != seen_.end(); ++a) {
      for (auto b = std::next(a); b != seen_.end(); ++b) {
        if (a == seen_.begin() || is_first_failure(a->second, b->second))
          explain_devices(a->first, b->first, judge);
      }
    }
    set_against_oclgrind(judge);
    measure_precision();
    if (options_.tries_cure) try_cure();
    if (!seen_.empty()) justify_tolerances(diagnosis_);
    // The faults of the kernel and of a compiler come first.
    std::stable_partition(diagnosis_.causes.begin(), diagnosis_.causes.end(),
                          [](const DifferenceCause& c) {
                            return c.device.empty() || c.kind == CauseKind::miscompilation;
                          });
    return std::move(diagnosis_);
  }

 private:
  Build build_on(std::size_t d) const { return {&targets_[d], device_label(d), usual_group_}; }

  void on_each_device(const std::function<void(std::size_t)>& work) {
    for (std::size_t d = 0; d < targets_.size(); ++d) {
      try {
        if (diagnosis_.devices[d].problem.empty()) work(d);
      } catch (const KernelFailure& failure) {
        if (failure.kind == KernelFailure::Kind::users_mistake)
          throw InputError(
              fmt::format("{} on {}: {}", kernel_.path, targets_[d].info.name, failure.what()));
        diagnosis_.devices[d].problem = failure.what();
      }
    }
  }

  void observe() {
    std::vector<KernelInfo> limits;
    on_each_device([&](std::size_t d) { limits.push_back(kernel_.describe(targets_[d])); });
    const std::vector<Sizes> sizes =
        options_.local.empty() ? group_sizes(kernel_, limits) : std::vector<Sizes>{options_.local};
    usual_group_ = sizes[0];
    on_each_device([&](std::size_t d) {
      seen_.emplace(d, experiment(kernel_, targets_[d], device_label(d), sizes, options_,
                                  diagnosis_.devices[d]));
    });
  }

  void note_what_oclgrind_missed(const OclgrindRun& run) {
    // A user who asks about precision has not asked for the search for races.
    if (run.is_cut_short && !options_.questions.are_asked()) {
      diagnosis_.unanswered.push_back(
          "whether the kernel has a race is unknown, since Oclgrind did not finish: " +
          run.problem);
    } else if (!run.problem.empty()) {
      diagnosis_.unchecked.push_back(
          "races were not ruled out, since Oclgrind did not check the launch: " + run.problem);
    } else if (run.is_partial) {
      diagnosis_.unchecked.emplace_back(
          "races were looked for only in the first and the last work-group");
    }
  }

  void look_for_faults_on_devices() {
    if (seen_.empty()) return;
    const auto& [first, observed] = *seen_.begin();
    if (!observed.is_erratic())
      faults_.check_initialisation(targets_[first], usual_group_, observed);
    for (const auto& [d, seen] : seen_) {
      if (!seen.is_erratic()) faults_.check_cast_ranges(targets_[d], usual_group_);
    }
  }

  void note_outputs(std::size_t d) {
    for (const auto& [place, output] : seen_.at(d).base.outputs) {
      if (!output.is_written) continue;
      diagnosis_.outputs.insert({place, {output.name, output.element->format == nullptr}});
      if (output.element->format == nullptr) continue;
      const std::vector<double> values = unpacked(*output.element->format, output.content);
      const auto count =
          std::count_if(values.begin(), values.end(), [](double v) { return !std::isfinite(v); });
      if (count != 0)
        diagnosis_.notes.push_back(
            fmt::format("On {}, {} of the {} values of {} are NaN or infinite.", device_label(d),
                        count, values.size(), output.name));
    }
  }

  void add_cause(CauseKind kind, std::string device, const RunDifference& found,
                 std::string evidence, std::string change) {
    const bool is_unexplained =
        kind == CauseKind::unexplained && found.outputs[0].differences.differing != 0;
    diagnosis_.causes.push_back({kind, std::move(device), std::move(evidence), std::move(change),
                                 found.exceeds_tolerance(), found, is_unexplained});
  }

  void add_unexplained(std::string device, const RunDifference& found, const std::string& evidence,
                       const std::string& doubt) {
    if (faults_.are_found()) return;  // Such a fault can explain any difference.
    add_cause(
        CauseKind::unexplained, std::move(device), found,
        fmt::format("{} A wrong compiler is neither shown nor ruled out: {}.", evidence, doubt),
        "Cut the kernel down until the difference goes. To test the device itself, run clprec and "
        "clprec soak.");
  }

  /// Adds the judgement's cause, once, if it found a miscompilation. Returns whether it did.
  bool add_if_miscompiled(const BuildJudgement& judgement) {
    if (judgement.verdict != BuildVerdict::miscompiled) return false;
    const auto is_same = [&](const DifferenceCause& c) {
      return c.kind == judgement.cause.kind && c.device == judgement.cause.device;
    };
    if (std::none_of(diagnosis_.causes.begin(), diagnosis_.causes.end(), is_same))
      diagnosis_.causes.push_back(judgement.cause);
    return true;
  }

  /// The causes of this kind that name the device, alone or with another.
  std::vector<const DifferenceCause*> causes_on(std::size_t d, CauseKind kind) const {
    const std::string label = device_label(d);
    std::vector<const DifferenceCause*> found;
    for (const DifferenceCause& c : diagnosis_.causes) {
      if (c.kind == kind && (c.device == label || c.device.starts_with(label + " ") ||
                             c.device.ends_with(" " + label)))
        found.push_back(&c);
    }
    return found;
  }

  bool is_miscompiled(std::size_t d) const {
    return !causes_on(d, CauseKind::miscompilation).empty();
  }

  /// Adds a difference that is within the noise of repeats to the causes of nondeterminism, so that
  /// it still counts against the tolerance.
  void put_down_to_repeats(const RunDifference& found) {
    for (DifferenceCause& cause : diagnosis_.causes) {
      if (cause.kind != CauseKind::nondeterminism || cause.device.empty()) continue;
      cause.fails = cause.fails || found.exceeds_tolerance();
      cause.difference.absorb(found);
    }
  }

  void explain_repeats(std::size_t d, BuildJudge& judge) {
    const RunDifference& found = seen_.at(d).repeats;
    if (!found.differs()) return;
    if (const auto cause = judge.judge_repeats(build_on(d), found)) {
      diagnosis_.causes.push_back(*cause);
      return put_down_to_repeats(seen_.at(d).groups_within_noise);
    }
    const bool has_atomics = kernel_.reach.has(Effect::atomic);
    if (!has_atomics || found.is_gross()) faults_.check_closely(usual_group_);
    add_cause(CauseKind::nondeterminism, device_label(d), found,
              fmt::format("Repeats on the same inputs differ: {}.", found.text()),
              faults_.are_found() ? mend_first
              : !has_atomics      ? "Why is unknown. If the kernel has no race and reads nothing "
                                    "uninitialised, run clprec soak."
              : found.is_gross()  ? "The kernel has atomics, which run in any order. Check whether "
                                    "its results are meant to depend on that order."
                                  : "That is the size of rounding, and the kernel has atomics, "
                                    "which add in any order. Use a tolerance, or a tree sum.");
    put_down_to_repeats(seen_.at(d).groups_within_noise);
  }

  /// Adds a cause if the change that -cl-opt-disable makes is a miscompilation, or is gross and
  /// unexplained. Returns whether it did; if not, the change is only a sensitivity.
  bool blame_optimiser(std::size_t d, const Sizes& local, const RunDifference& found,
                       BuildJudge& judge) {
    if (faults_.are_found() || found.is_small()) return false;
    const std::string label = device_label(d);
    const BuildJudgement judgement =
        judge.judge({&targets_[d], label, local, false}, {&targets_[d], label, local}, found,
                    seen_.at(d).noise);
    if (add_if_miscompiled(judgement)) return true;
    if (judgement.verdict == BuildVerdict::legal || !found.is_gross() || faults_.are_found())
      return false;
    add_unexplained(label, found, fmt::format("With -cl-opt-disable, {}.", found.text()),
                    judgement.doubt);
    return true;
  }

  void explain_switches(std::size_t d, BuildJudge& judge) {
    for (const auto& [kind, found] : seen_.at(d).switched) {
      if (kind == CauseKind::optimisation && blame_optimiser(d, usual_group_, found, judge))
        continue;
      const BuildSwitch& one = switch_for(kind);
      diagnosis_.sensitivities.push_back(
          {kind, device_label(d), fmt::format("With {}, {}.", one.text, found.text()),
           fmt::format("It shows that {}.", one.meaning), false, found});
    }
    // After a miscompilation or a fault of the kernel, any switch may change the results, so the
    // sensitivities mean nothing.
    if (is_miscompiled(d) || faults_.are_found())
      std::erase_if(diagnosis_.sensitivities,
                    [d](const DifferenceCause& c) { return c.device == device_label(d); });
  }

  /// The change that the user's own relaxing options make is a cause if it is gross, and otherwise
  /// a sensitivity.
  void explain_options(std::size_t d) {
    const Observations& seen = seen_.at(d);
    if (!seen.relaxed.differs() || is_miscompiled(d) || faults_.are_found()) return;
    const std::string label = device_label(d);
    std::erase_if(diagnosis_.sensitivities, [&label](const DifferenceCause& c) {
      return c.device == label && c.kind == CauseKind::fast_math;
    });
    if (auto cause = blame_options(kernel_, targets_[d], usual_group_, seen)) {
      cause->device = label;
      // With such options, any switch may change the results.
      std::erase_if(diagnosis_.sensitivities,
                    [&label](const DifferenceCause& c) { return c.device == label; });
      return diagnosis_.causes.push_back(*cause);
    }
    const std::string options = fmt::format("{}", fmt::join(relaxing_options(kernel_), " and "));
    diagnosis_.sensitivities.push_back(
        {CauseKind::fast_math, label, fmt::format("Without {}, {}.", options, seen.relaxed.text()),
         fmt::format("The results change without {}.", options), false, seen.relaxed});
  }

  /// Looks for a miscompilation in work-groups of `local`, since a compiler may go wrong for one
  /// size only. Returns whether it found one.
  bool blame_optimiser_in(std::size_t d, const Sizes& local, BuildJudge& judge) {
    const CauseKind contraction = CauseKind::contraction;
    try {
      const RunDifference found =
          difference_between(
              kernel_.run(targets_[d], {local, {contraction, CauseKind::optimisation}}),
              kernel_.run(targets_[d], {local, {contraction}}), options_.allowance)
              .beyond(seen_.at(d).noise);
      const std::string label = device_label(d);
      return !found.is_small() && add_if_miscompiled(judge.judge(
                                      {&targets_[d], label, local, false},
                                      {&targets_[d], label, local}, found, seen_.at(d).noise));
    } catch (const KernelFailure&) {
      return false;
    }
  }

  void explain_groups(std::size_t d, BuildJudge& judge) {
    const Observations& seen = seen_.at(d);
    const RunDifference& found = seen.groups;
    if (!found.differs() || is_miscompiled(d)) return;
    if (!found.is_small()) faults_.check(seen.other_group);
    if (!found.is_small() && !faults_.are_found() && blame_optimiser_in(d, seen.other_group, judge))
      return;
    const std::string label = device_label(d);
    const std::string evidence =
        fmt::format("With work-groups of {} and of {}, {}.", shape_text(seen.other_group),
                    shape_text(usual_group_), found.text());
    if (faults_.are_found())
      return add_cause(CauseKind::work_group_size, label, found, evidence, mend_first);
    if (kernel_.reach.knows_its_group()) {
      return add_cause(
          CauseKind::work_group_size, label, found, evidence,
          found.is_gross()
              ? "That is too much for rounding. The kernel's code depends on its work-group, so it "
                "may be written for one size: "
                "if so, give --local. If it has an output for each group, size that as COUNT/group."
              : "That is the size of rounding, as from another order of a sum. Fix the work-group "
                "size, or use a tolerance.");
    }
    const BuildJudgement judgement =
        judge.judge({&targets_[d], label, seen.other_group}, build_on(d), found, seen.noise);
    if (add_if_miscompiled(judgement)) return;
    const bool is_legal = judgement.verdict == BuildVerdict::legal;
    if (!is_legal && !found.is_small())
      return add_unexplained(label, found,
                             evidence + " Nothing in the kernel depends on its work-group.",
                             judgement.doubt);
    add_cause(
        CauseKind::work_group_size, label, found, evidence,
        is_legal
            ? "The compiler rounds differently for each size, as it may. Fix the work-group size."
            : fmt::format("That is the size of rounding, though nothing in the kernel depends on "
                          "its work-group. Whether it is legal is unknown: {}. "
                          "Fix the work-group size, or use a tolerance.",
                          judgement.doubt));
  }

  /// Two devices that are each within the tolerance of the first may be beyond that of each other.
  bool is_first_failure(const Observations& one, const Observations& other) const {
    return std::ranges::none_of(diagnosis_.causes, &DifferenceCause::fails) &&
           difference_between(other.base, one.base, options_.allowance).exceeds_tolerance();
  }

  void explain_devices(std::size_t first, std::size_t second, BuildJudge& judge) {
    const Observations& ours = seen_.at(first);
    const Observations& theirs = seen_.at(second);
    const std::string pair = fmt::format("{} and {}", device_label(first), device_label(second));
    const RunDifference all = difference_between(theirs.base, ours.base, options_.allowance);
    diagnosis_.steps.emplace_back(pair, all.text());
    RepeatNoise noise = ours.noise;
    for (const auto& [place, size] : theirs.noise) noise[place] = std::max(noise[place], size);
    const RunDifference found = all.beyond(noise);
    if (!found.differs() || ours.is_erratic() || theirs.is_erratic())
      return put_down_to_repeats(all);
    if (faults_.are_found() || is_miscompiled(first) || is_miscompiled(second)) return;
    const std::string evidence = fmt::format("The devices disagree: {}.", found.text());
    const std::vector<DifferenceCause> cures = explain_difference(
        kernel_, targets_[first], targets_[second], usual_group_, noise, found.is_gross());
    // A switch that cures a large difference may do so by turning a compiler's fault off.
    if (cures.empty() || !found.is_small()) {
      const BuildJudgement judgement = judge.judge(build_on(second), build_on(first), found, noise);
      if (add_if_miscompiled(judgement) || faults_.are_found()) return;
      if (cures.empty()) {
        return add_unexplained(
            pair, found,
            evidence + " No switch makes them agree, nor does replacing the built-ins.",
            judgement.doubt.empty() ? "they agree only when all rounding is fixed at once"
                                    : judgement.doubt);
      }
    }
    for (const DifferenceCause& cure : cures)
      add_cause(cure.kind, pair, found, evidence + " " + cure.evidence, cure.change);
    if (std::ranges::none_of(cures, is_curable)) return;
    for (const std::size_t d : {first, second}) curable_[device_label(d)] = &targets_[d];
    for (const auto& [place, size] : noise)
      curable_noise_[place] = std::max(curable_noise_[place], size);
  }

  void try_cure() {
    PrecisionFindings& precision = diagnosis_.precision;
    if (!curable_.empty() && kernel_.tree) {
      diagnosis_.cure =
          try_same_bits(kernel_.lowered(usual_group_),
                        cure_trials(kernel_, curable_, usual_group_, curable_noise_), precision);
    } else if (!options_.questions.tolerance && seen_.size() > 1 && diagnosis_.causes.empty()) {
      precision.patch = "";
    }
  }

  /// With only one device, compares its results with Oclgrind's. That catches a compiler that is
  /// wrong however it builds the kernel.
  void set_against_oclgrind(BuildJudge& judge) {
    if (seen_.size() != 1 || faults_.are_found()) return;
    const auto& [d, seen] = *seen_.begin();
    const std::optional<KernelRun>& simulated = faults_.check(usual_group_).result;
    if (!simulated || seen.is_erratic() || is_miscompiled(d)) return;
    const RunDifference found =
        difference_between(seen.base, *simulated, options_.allowance).beyond(seen.noise);
    diagnosis_.steps.emplace_back(device_label(d) + " and Oclgrind", found.text());
    if (found.is_small()) return;
    const BuildJudgement judgement =
        judge.judge(build_on(d), {nullptr, "Oclgrind", usual_group_}, found, seen.noise);
    if (!add_if_miscompiled(judgement) && judgement.verdict == BuildVerdict::unknown &&
        found.is_gross() && !faults_.are_found())
      diagnosis_.unanswered.push_back(fmt::format(
          "Oclgrind's results are far from those of {}, and whether either is wrong is unknown: {}",
          device_label(d), judgement.doubt));
  }

  std::vector<RunDifference> gross_and_unexplained(std::size_t d) const {
    std::vector<RunDifference> found;
    for (const DifferenceCause* cause : causes_on(d, CauseKind::unexplained)) {
      if (cause->difference.is_gross()) found.push_back(cause->difference);
    }
    return found;
  }

  /// Why the device's results say nothing about the precision of a type. Empty if they do.
  std::string obstacle_on(std::size_t d) const {
    if (faults_.make_results_random()) return "the kernel has a fault";
    if (is_miscompiled(d)) return "the kernel is miscompiled";
    if (seen_.at(d).is_erratic()) return "the kernel's results change grossly from run to run";
    // In half, the study itself tests whether rounding can make such a difference.
    if (!gross_and_unexplained(d).empty() && !kernel_.reach.uses(binary16))
      return may_be_miscompiled;
    for (const DifferenceCause* cause : causes_on(d, CauseKind::fast_math)) {
      if (cause->fails && cause->bars_tolerance) return "a build option spoils the results";
    }
    return "";
  }

  void measure_precision() {
    std::map<std::size_t, KernelRun> sound;
    std::vector<RunDifference> unexplained;
    std::string obstacle = "the kernel did not run";
    for (auto& [d, seen] : seen_) {
      obstacle = obstacle_on(d);
      if (obstacle.empty()) {
        sound.emplace(d, std::move(seen.base));
        std::ranges::move(gross_and_unexplained(d), std::back_inserter(unexplained));
      } else if (!seen.is_erratic()) {
        report_precision({obstacle}, d, diagnosis_);
      }
    }
    if (!sound.empty())
      return study_precision(kernel_, targets_, usual_group_, std::move(sound), unexplained,
                             options_, diagnosis_);
    diagnosis_.precision = {.questions = options_.questions, .problem = obstacle};
    for (const auto& [name, file] : options_.questions.references)
      diagnosis_.precision.references.push_back({name, file, ReferenceVerdict::unknown, obstacle});
  }

  const UserKernel& kernel_;
  const std::vector<Target>& targets_;
  const DiagnosisOptions& options_;
  Diagnosis diagnosis_;
  Oclgrind oclgrind_;
  KernelFaults faults_;
  Sizes usual_group_;
  /// The observations on each device where the kernel ran, keyed by its index in `targets_`.
  std::map<std::size_t, Observations> seen_;
  /// The devices whose difference the math header may cure, by their letters, and their noise.
  std::map<std::string, const Target*> curable_;
  RepeatNoise curable_noise_;
};

}  // namespace

Diagnosis diagnose(const UserKernel& kernel, const std::vector<Target>& targets,
                   const DiagnosisOptions& options) {
  return Diagnostician(kernel, targets, options).run();
}

std::vector<ResultRead> read_outputs(const Diagnosis& diagnosis, Workload& workload) {
  const auto launch = std::get<step::Launch>(workload.steps.back());
  std::vector<ResultRead> results;
  for (const auto& [place, output] : diagnosis.outputs) {
    const BufferRange& range = launch.arguments[place].range;
    results.push_back({workload.steps.size(), launch.kernel, output.name, range.buffer});
    workload.steps.emplace_back(step::Read{{range}});
  }
  return results;
}

ExitStatus exit_status(const Diagnosis& diagnosis) {
  if (std::any_of(diagnosis.causes.begin(), diagnosis.causes.end(),
                  [](const DifferenceCause& c) { return c.fails; }))
    return ExitStatus::violation;
  const bool incomplete = diagnosis.devices.empty() || !diagnosis.unanswered.empty() ||
                          any_error(diagnosis.unavailable) ||
                          std::any_of(diagnosis.devices.begin(), diagnosis.devices.end(),
                                      [](const DeviceDiagnosis& d) { return !d.problem.empty(); });
  const ExitStatus of_precision = exit_status(diagnosis.precision);
  return incomplete && of_precision == ExitStatus::good ? ExitStatus::incomplete : of_precision;
}

}  // namespace clprec
