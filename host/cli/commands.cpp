#include "host/cli/commands.hpp"

#include <fmt/format.h>

#include <future>
#include <set>

#include "host/cli/progress.hpp"
#include "host/cli/select.hpp"
#include "host/profile/profile.hpp"
#include "host/results/describe.hpp"
#include "host/results/json.hpp"
#include "host/results/output_file.hpp"
#include "host/results/reproducer.hpp"
#include "host/results/summary.hpp"
#include "host/results/terminal.hpp"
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
  std::exception_ptr failure{};

  /// One output that cannot be written must not cost the others.
  template <class Write>
  void attempt(Write write) {
    try {
      write();
    } catch (const InputError&) {
      failure = std::current_exception();
    }
  }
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

/// Code that does not compile is the user's mistake, not the device's.
void reject_compile_errors(const DeviceResult& device) {
  for (const CaseResult& result : device.results) {
    if (!result.impl.empty() && result.reason.starts_with(build_failure)) {
      throw InputError(fmt::format("{} does not compile on {}: {}", result.impl, device.device.name,
                                   result.reason));
    }
  }
}

void add_builtins(const Target& target, const Options& options, const JobObserver& observer,
                  DeviceResult& device) {
  std::vector<Job> jobs = options.jobs;
  for (Job& job : jobs) job.user_code.reset();
  const DeviceResult builtins = supervise(target, options.settings, jobs, observer);
  for (std::size_t i = 0; i < device.results.size(); ++i) {
    const CaseResult& builtin = builtins.results[i];
    device.results[i].builtin = {builtin.status, builtin.max_ulp, builtin.cost.kernel_ns};
  }
}

std::string selector_of(const Target& target, const Options& options, std::size_t device_count) {
  std::string selector;
  for (const std::string& icd : options.devices.icds) selector += " --icd " + shell_word(icd);
  return device_count > 1 ? fmt::format("{} --device {}", selector, target.info.index) : selector;
}

/// Each device has its own progress, since one's speed says nothing of the next one's.
DeviceResult run_device(const Target& target, const Options& options, const std::string& ordinal,
                        bool alone) {
  const auto weight = [&](const Job& job, double cases) {
    return weight_of(target, job, options.settings.effort) * cases;
  };
  double total = 0;
  for (const Job& job : options.jobs) total += weight(job, static_cast<double>(job.widths.size()));
  const bool has_impl = options.jobs[0].user_code.has_value();
  Progress progress(
      fmt::format("Testing {}{} ({})", ordinal, target.info.name, target.info.platform),
      has_impl ? 2 * total : total, alone);
  double done = 0;
  const JobObserver observer = [&](const Job& job, std::size_t cases_done, double fraction) {
    done += weight(job, static_cast<double>(cases_done));
    progress.update(done + weight(job, static_cast<double>(job.widths.size()) * fraction),
                    (alone ? "" : ordinal) + job.name());
  };
  DeviceResult device = supervise(target, options.settings, options.jobs, observer);
  reject_compile_errors(device);
  if (has_impl) add_builtins(target, options, observer, device);
  return device;
}

/// The places of the GPUs that can run at the same time: each card once, if there are several.
std::vector<std::size_t> separate_gpus(const std::vector<Target>& targets) {
  std::vector<std::size_t> places;
  std::set<std::string> cards;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (targets[i].info.kind == "gpu" && cards.insert(targets[i].info.id).second)
      places.push_back(i);
  }
  return places.size() > 1 ? places : std::vector<std::size_t>{};
}

std::vector<DeviceResult> run_devices(Bench& bench, const Options& options) {
  const std::size_t count = bench.targets.size();
  const auto ordinal = [count](std::size_t i) {
    return count > 1 ? fmt::format("{} of {}: ", i + 1, count) : "";
  };
  std::map<std::size_t, std::future<DeviceResult>> together;
  for (const std::size_t i : separate_gpus(bench.targets)) {
    together[i] = std::async(std::launch::async, [&, i] {
      Target own = bench.targets[i];
      Worker worker = own.worker->twin();  // Two cards may share a driver.
      own.worker = &worker;
      return run_device(own, options, ordinal(i), false);
    });
  }
  for (auto& [place, result] : together) result.wait();
  std::vector<DeviceResult> devices;
  for (std::size_t i = 0; i < count; ++i) {
    devices.push_back(together.contains(i)
                          ? together[i].get()
                          : run_device(bench.targets[i], options, ordinal(i), true));
    devices.back().selector = selector_of(bench.targets[i], options, bench.fleet.targets().size());
    bench.fleet.keep_only(std::span(bench.targets).subspan(i + 1));
  }
  return devices;
}

Outcome run_sweeps(const Options& options) {
  const Stopwatch stopwatch;
  if (options.reproducers) prepare_reproducers(*options.reproducers);
  for (const std::string& note : options.notes) std::fputs(indented(note, "").c_str(), stderr);
  Bench bench(options);
  Run run = bench.empty_run();
  run.effort = effort_names.at(static_cast<std::size_t>(options.settings.effort));
  run.seed = options.settings.seed;
  run.screen = options.settings.uses_screen() ? "host" : "off";
  run.input_source = options.input_source;
  run.devices = run_devices(bench, options);
  for (const DeviceResult& device : run.devices) {
    if (std::any_of(device.results.begin(), device.results.end(),
                    [](const CaseResult& c) { return c.screen == "device"; }))
      run.screen = "device";
  }
  run.seconds = to_microseconds(stopwatch.seconds());
  Outcome outcome{summary(run, options.verbose), json_document(run), exit_status(run)};
  if (options.reproducers) {
    outcome.attempt([&] {
      const std::size_t written =
          write_reproducers(*options.reproducers, run, options.jobs[0].user_code);
      outcome.text +=
          fmt::format("Wrote {} reproducer(s) to {}\n", written, printable(*options.reproducers));
    });
  }
  return outcome;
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
  Evaluation evaluation{
      describe_lanes(rules, job.widths[0], job.lanes, rounded, {}), options.eval.notes, {}};
  if (options.eval.given) {
    DeviceResult& given = evaluation.run.devices.emplace_back();
    given.device.name = "given";
    given.results.push_back(
        describe_lanes(rules, job.widths[0], job.lanes, *options.eval.given, {}));
  } else {
    const Bench bench(options);
    evaluation.run = bench.empty_run();
    for (const Target& target : bench.targets) {
      evaluation.run.devices.push_back(
          supervise(target, {}, {job}, [](const Job&, std::size_t, double) {}));
      reject_compile_errors(evaluation.run.devices.back());
    }
  }
  return {summary(evaluation), json_document(evaluation), exit_status(evaluation.run)};
}

Outcome profile(const Options& options) {
  const Bench bench(options);
  Profiles profiles{{}, bench.empty_run().absences};
  for (const Target& target : bench.targets) profiles.rows.push_back(device_profile(target));
  for (Profile& host : host_profiles()) profiles.rows.push_back(std::move(host));
  return {summary(profiles), json_document(profiles), exit_status(profiles)};
}

}  // namespace

ExitStatus execute(const Options& options) {
  const std::optional<OutputFile> json(options.json);
  const auto command =
      std::array{run_sweeps, list, eval, profile}.at(static_cast<std::size_t>(options.command));
  Outcome outcome = command(options);
  if (json) outcome.attempt([&] { json->write(outcome.json); });
  if (json && json->is_standard_output()) {
    std::fputs(outcome.text.c_str(), stderr);
  } else {
    outcome.attempt([&] { OutputFile("-").write(outcome.text); });
  }
  if (outcome.failure) std::rethrow_exception(outcome.failure);
  return outcome.status;
}

}  // namespace clprec
