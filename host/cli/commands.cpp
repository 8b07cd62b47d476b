#include "host/cli/commands.hpp"

#include <fmt/format.h>

#include "host/cli/progress.hpp"
#include "host/cli/select.hpp"
#include "host/results/describe.hpp"
#include "host/results/json.hpp"
#include "host/results/output_file.hpp"
#include "host/results/summary.hpp"
#include "host/worker/supervise.hpp"
#include "reference/judge/exact.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// What a command has to show, for people and for scripts.
struct Outcome {
  std::string text;
  std::string json;
  ExitStatus status;
};

/// The selected devices, with their workers running.
struct Bench {
  explicit Bench(const Options& options) : fleet(find_icds(options.devices.icds), options.timeout) {
    absences = fleet.listing().absences;
    try {
      selected = select_devices(fleet.listing(), options.devices);
    } catch (const InputError& error) {
      // The driver that was meant may be one that did not load.
      throw InputError(fmt::format("{}\n{}", error.what(), absences_text(absences)));
    }
    const bool narrowed = selected.platforms.size() < fleet.listing().platforms.size();
    for (Absence& absence : absences)
      absence.is_error = absence.is_error && (!narrowed || !options.devices.icds.empty());
    if (fleet.listing().platforms.empty() && absences.empty()) {
      absences.push_back({"this machine",
                          "no OpenCL driver is registered; install one, such as Debian's "
                          "pocl-opencl-icd, or name one with --icd"});
    }
    for (const std::size_t device : selected.devices) targets.push_back(fleet.targets()[device]);
    fleet.keep_only(targets);
  }

  /// A run with no results yet.
  Run empty_run() const {
    Run run;
    run.absences = absences;
    for (const std::size_t place : selected.platforms) {
      const PlatformInfo& platform = fleet.listing().platforms[place].info;
      if (!platform.problem.empty()) run.absences.push_back({platform.name, platform.problem});
    }
    return run;
  }

  Fleet fleet;
  Selected selected;
  std::vector<Target> targets;
  /// Of drivers.
  std::vector<Absence> absences;
};

/// A guess at the time of one case, for the progress line: compiling costs as much as judging
/// some millions of inputs.
double weight_of(const Target& target, const Job& job, Effort effort) {
  if (!target.info.type(*job.format).supported) return 0;
  return 1 + static_cast<double>(InputSet::bulk_size(*job.function, *job.format, effort)) / 0x1p22;
}

/// Each device has its own progress, since one's speed says nothing of the next one's.
DeviceResult run_device(const Target& target, const Options& options, const std::string& ordinal) {
  const auto weight = [&](const Job& job, double cases) {
    return weight_of(target, job, options.settings.effort) * cases;
  };
  double total = 0;
  for (const Job& job : options.jobs) total += weight(job, static_cast<double>(job.widths.size()));
  Progress progress(
      fmt::format("Testing {}{} ({})", ordinal, target.info.name, target.info.platform), total);
  double done = 0;
  return supervise(target, options.settings, options.jobs,
                   [&](const Job& job, std::size_t cases_done, double fraction) {
                     done += weight(job, static_cast<double>(cases_done));
                     progress.update(
                         done + weight(job, static_cast<double>(job.widths.size()) * fraction),
                         job.name());
                   });
}

Outcome run_sweeps(const Options& options) {
  const Stopwatch stopwatch;
  Bench bench(options);
  Run run = bench.empty_run();
  run.effort = effort_names.at(static_cast<std::size_t>(options.settings.effort));
  run.seed = options.settings.seed;
  run.screen = options.settings.use_screen ? "host" : "off";
  const std::size_t count = bench.targets.size();
  for (std::size_t i = 0; i < count; ++i) {
    run.devices.push_back(run_device(bench.targets[i], options,
                                     count > 1 ? fmt::format("{} of {}: ", i + 1, count) : ""));
    bench.fleet.keep_only(std::span(bench.targets).subspan(i + 1));
  }
  run.seconds = to_microseconds(stopwatch.seconds());
  return {summary(run, options.verbose), json_document(run), exit_status(run)};
}

Outcome list(const Options& options) {
  const Bench bench(options);
  Listing listing{{}, bench.absences};
  for (const std::size_t place : bench.selected.platforms) {
    ListedPlatform platform = bench.fleet.listing().platforms[place];
    std::erase_if(platform.info.devices, [&](const DeviceInfo& device) {
      return std::count(bench.selected.devices.begin(), bench.selected.devices.end(),
                        device.index) == 0;
    });
    listing.platforms.push_back(platform);
  }
  const bool failed = std::any_of(listing.absences.begin(), listing.absences.end(),
                                  [](const Absence& a) { return a.is_error; });
  return {summary(listing), json_document(listing),
          failed || bench.targets.empty() ? ExitStatus::incomplete : ExitStatus::good};
}

Outcome eval(const Options& options) {
  const Job& job = options.eval.job;
  const Rules rules(*job.function, *job.format, options.eval.traits);
  std::vector<OutputBits> rounded;
  for (const ArgumentBits& lane : job.lanes) {
    rounded.push_back(rounded_outputs(rules, exact_truth(rules, rules.decode_arguments(lane))));
  }
  Evaluation evaluation{describe_lanes(rules, job.lanes, rounded, {}), options.eval.notes, {}};
  if (options.eval.given) {
    DeviceResult& given = evaluation.run.devices.emplace_back();
    given.device.name = "given";
    given.results.push_back(describe_lanes(rules, job.lanes, *options.eval.given, {}));
  } else {
    const Bench bench(options);
    evaluation.run = bench.empty_run();
    for (const Target& target : bench.targets) {
      evaluation.run.devices.push_back(
          supervise(target, {}, {job}, [](const Job&, std::size_t, double) {}));
    }
  }
  return {summary(evaluation), json_document(evaluation), exit_status(evaluation.run)};
}

}  // namespace

ExitStatus execute(const Options& options) {
  const std::optional<OutputFile> json(options.json);
  const auto command =
      std::array{run_sweeps, list, eval}.at(static_cast<std::size_t>(options.command));
  const Outcome outcome = command(options);
  if (json && json->is_standard_output()) {
    std::fputs(outcome.text.c_str(), stderr);
    json->write(outcome.json);
    return outcome.status;
  }
  // Either output survives the failure of the other: a closed pipe, or a full disk.
  std::exception_ptr failure;
  try {
    if (json) json->write(outcome.json);
  } catch (const InputError&) {
    failure = std::current_exception();
  }
  OutputFile("-").write(outcome.text);
  if (failure) std::rethrow_exception(failure);
  return outcome.status;
}

}  // namespace clprec
