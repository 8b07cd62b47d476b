#include "host/runner/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>

#include "host/model/describe.hpp"
#include "host/model/strictness.hpp"
#include "host/report/differences.hpp"
#include "host/report/load.hpp"
#include "host/report/match.hpp"
#include "host/report/merge.hpp"
#include "host/report/reproducer/reproducer.hpp"
#include "host/runner/apis.hpp"
#include "host/runner/device_profile.hpp"
#include "host/runner/impl.hpp"
#include "host/runner/language_differences.hpp"
#include "host/runner/library.hpp"
#include "host/runner/progress.hpp"
#include "host/runner/replays.hpp"
#include "host/runner/resume_file.hpp"
#include "host/runner/selected_devices.hpp"
#include "host/runner/supervise.hpp"
#include "host/support/fingerprint.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

/// A guess at the time of one case, for the progress line: compiling costs as much as judging
/// some millions of inputs.
double weight_of(const Target& target, const Job& job, Effort effort) {
  if (!target.info.type(*job.format).supported || job.as<work::Skip>() != nullptr) return 0;
  return 1 + static_cast<double>(InputSet::bulk_size(*job.function, *job.format, effort)) / 0x1p22;
}

/// The devices, in rounds. Those of one round run at the same time. A run that is timed leaves each
/// card, and the host's cores, to one device at a time.
std::vector<std::vector<std::size_t>> rounds_of(const std::vector<Target>& targets,
                                                const SweepSettings& settings) {
  std::vector<std::vector<std::size_t>> rounds(1);
  std::set<std::string> cards;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const DeviceInfo& info = targets[i].info;
    const bool is_first =
        !settings.needs_quiet() || (info.kind == DeviceKind::gpu && cards.insert(info.id).second);
    (is_first ? rounds[0] : rounds.emplace_back()).push_back(i);
  }
  return rounds;
}

std::uint64_t cases_in(const std::vector<Job>& jobs) {
  std::uint64_t cases = 0;
  for (const Job& job : jobs) cases += job.widths.size();
  return cases;
}

class Runner {
 public:
  explicit Runner(const RunConfig& config)
      : config_(config),
        plan_(plan_run(config)),
        diff_options_(config.diff),
        baseline_(config.baseline_file ? std::optional(load_run(*config.baseline_file))
                                       : std::nullopt),
        devices_(config.devices),
        run_(plan_.run) {
    if (config.reproducer_directory) prepare_directory(*config.reproducer_directory);
    for (const std::string& note : plan_.notes) std::fputs(indented(note, "").c_str(), stderr);
    run_.unavailable = devices_.all_unavailable();
    drop_idle_devices();
    plan_.settings.returns_sample = devices_.targets.size() > 1;
    for (const Target& target : devices_.targets) {
      DeviceResult& device = run_.devices.emplace_back();
      device.device = target.info;
      device.driver_build = fingerprint_of_file(target.library);
      device.selector = devices_.selector_of(target);
      jobs_.push_back(jobs_on(target.info, config.devices, plan_.jobs));
      if (const std::uint64_t cases =
              cases_in(jobs_on(target.info, config.devices, plan_.jobs_of_all_shards));
          cases != run_.cases) {
        device.cases = cases;
        device.shard_cases = cases_in(jobs_.back());
      }
      if (run_.library) fit_library(config.impl.value(), target.info, jobs_.back());
    }
    if (baseline_) use_baseline();
    resume_file_ = std::make_shared<ResumeFile>(config.resume_file, config.json_file, run_);
  }

  FinishedRun run() {
    run_devices();
    set_strictness(run_, config_.strict);
    finish_run(run_);
    find_differences(run_);
    note_what_libraries_lack(config_.cases, run_);
    run_.seconds = to_microseconds(resume_file_->seconds_before() + stopwatch_.seconds());
    if (baseline_) run_.diff = compare_runs(*baseline_, run_, diff_options_);
    FinishedRun finished{std::move(run_), resume_file_};
    try {
      if (const auto& directory = config_.reproducer_directory)
        finished.reproducers = write_reproducers(*directory, finished.run, plan_.user_code);
    } catch (const InputError&) {
      finished.failure = std::current_exception();
    }
    return finished;
  }

 private:
  /// Leaves out the devices that have none of the selected cases, as libmvec has no scalar.
  void drop_idle_devices() {
    const auto is_idle = [this](const Target& target) {
      return jobs_on(target.info, config_.devices, plan_.jobs_of_all_shards).empty();
    };
    std::vector<Target>& targets = devices_.targets;
    if (!targets.empty() && std::ranges::all_of(targets, is_idle))
      throw Untestable(
          "no selected device has any of the selected functions in those types and widths; clprec "
          "list shows the widths");
    for (const Target& target : targets) {
      if (!is_idle(target)) continue;
      line_.note(fmt::format("Leaving out {}, which has none of the selected cases",
                             device_name(target.info)));
      std::erase(devices_.selected.devices, target.info.index);
    }
    std::erase_if(targets, is_idle);
  }

  /// Narrows the baseline to what was selected, and takes its witnesses.
  void use_baseline() {
    diff_options_.effort_is_chosen = true;
    set_strictness(*baseline_, config_.strict);
    std::set<CaseKey> planned;
    for (const Job& job : plan_.jobs) {
      for (const int width : job.widths) planned.insert(job.key(width));
    }
    for (DeviceResult& device : baseline_->devices) {
      std::erase_if(device.results, [&](const CaseResult& c) {
        const bool has_left_library = !c.impl.empty() && plan_.not_in_library.contains(c.key());
        return !planned.contains(c.key()) && !has_left_library;
      });
    }
    // A device of an API that was not selected is not missing.
    std::erase_if(baseline_->devices, [this](const DeviceResult& device) {
      return !selects(config_.devices, device.device.api);
    });
    // Nor is one that is here but was not selected.
    std::vector<DeviceInfo> present = infos_of(run_);
    for (const Target& target : devices_.drivers.targets()) {
      if (!std::ranges::contains(devices_.selected.devices, target.info.index))
        present.push_back(target.info);
    }
    std::vector<DeviceResult> kept;
    const Matches matches =
        diff_options_.pairs.empty() ? match_devices(infos_of(*baseline_), present) : Matches{};
    for (std::size_t b = 0; b < baseline_->devices.size(); ++b) {
      if (std::none_of(matches.begin(), matches.end(), [&](const Match& m) {
            return m.before == b && m.after >= run_.devices.size();
          }))
        kept.push_back(std::move(baseline_->devices[b]));
    }
    baseline_->devices = std::move(kept);
    for (const Match& match : match_devices(*baseline_, run_, diff_options_.pairs)) {
      about_file(baseline_->path,
                 [&] { add_known_failures(baseline_->devices[match.before], jobs_[match.after]); });
    }
    run_.setup["baseline"] = baseline_->fingerprint;
  }

  void run_devices() {
    const std::vector<Target>& targets = devices_.targets;
    std::vector<std::vector<Job>> left;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      left.push_back(take_finished(i));
      const std::size_t kept = run_.devices[i].results.size();
      line_.note(fmt::format(
          "Testing {}{} ({}){}", label_of(i), targets[i].info.name, targets[i].info.platform,
          kept == 0 ? "" : fmt::format(", resuming after {}", counted(kept, "case"))));
    }
    const auto run_one = [&](std::size_t i) {
      // The first device of each driver takes the worker that listed it.
      Target target = targets[i];
      WorkerProcess another = target.worker->sibling();
      if (std::any_of(targets.begin(), targets.begin() + i,
                      [&](const Target& earlier) { return earlier.worker == target.worker; }))
        target.worker = &another;
      run_device(i, target, left[i]);
      target.worker->stop();
    };
    try {
      for (const std::vector<std::size_t>& round : rounds_of(targets, plan_.settings)) {
        std::vector<std::future<void>> running;
        running.reserve(round.size());
        for (const std::size_t i : round)
          running.push_back(std::async(std::launch::async, run_one, i));
        for (auto& device : running) device.get();
      }
    } catch (const InputError&) {
      resume_file_->discard();
      throw;
    }
  }

  std::string label_of(std::size_t place) const {
    return progress_label(place, run_.devices.size());
  }

  /// Takes the finished jobs' results from the resume file, and returns the other jobs.
  std::vector<Job> take_finished(std::size_t place) {
    DeviceResult& device = run_.devices[place];
    const DeviceResult& kept = resume_file_->kept().devices.at(place);
    const auto finished = by_key(kept.results);
    device.incidents = kept.incidents;
    std::vector<Job> left;
    for (const Job& job : jobs_[place]) {
      if (std::all_of(job.widths.begin(), job.widths.end(),
                      [&](int width) { return finished.contains(job.key(width)); })) {
        for (const int width : job.widths) device.results.push_back(*finished.at(job.key(width)));
        run_.resumed_cases += job.widths.size();
      } else {
        left.push_back(job);
      }
    }
    return left;
  }

  /// Gives the resumed cases the kinds of extra inputs that an earlier clprec lacked.
  void add_lacking_extras(std::size_t place, const Target& target, const Observer& saving) {
    DeviceResult& device = run_.devices[place];
    for (const ExtraInputs kind : all_extra_inputs) {
      const auto kept = by_key(device.results);
      std::vector<Job> jobs;
      for (Job job : jobs_[place]) {
        std::erase_if(job.widths, [&](int width) {
          const auto found = kept.find(job.key(width));
          return found == kept.end() || !is_judged(found->second->status) ||
                 found->second->exhaustive || found->second->extra(kind);
        });
        if (job.widths.empty() || !plan_.settings.adds_extra(kind, job) ||
            plan_.settings.inputs_for(job, kind).size() == 0)
          continue;
        job.work = work::Sweep{.only = kind};
        jobs.push_back(job);
      }
      if (jobs.empty()) continue;
      DeviceResult completed = supervise(target, plan_.settings, jobs, {});
      for (CaseResult& result : completed.results) {
        if (is_judged(result.status))
          add_extra(result, kind, std::exchange(result, *kept.at(result.key())));
      }
      saving.found(completed);
      absorb(device, std::move(completed));
    }
  }

  void run_device(std::size_t place, const Target& target, const std::vector<Job>& jobs) {
    DeviceResult& device = run_.devices[place];
    const auto weight = [&](const Job& job, double cases) {
      return weight_of(target, job, plan_.settings.effort) * cases;
    };
    double total = 0;
    for (const Job& job : jobs) total += weight(job, static_cast<double>(job.widths.size()));
    Progress progress(line_, place, label_of(place), plan_.user_code ? 2 * total : total);
    double done = 0;
    Observer observer{.progress = [&](const Job& job, std::size_t cases_done, double fraction) {
      done += weight(job, static_cast<double>(cases_done));
      progress.update(done + weight(job, static_cast<double>(job.widths.size()) * fraction),
                      job.name());
    }};
    observer.waiting = [&](const std::string& what) { progress.wait(what); };
    observer.note = [&](const std::string& text) { line_.note(label_of(place) + text); };
    Observer saving = observer;
    saving.found = [&](const DeviceResult& added) { resume_file_->add(place, added); };
    if (!jobs.empty() && (run_.library || !run_.options.empty()))
      check_builds(target, jobs.front());
    check_definitions_count(target, jobs);
    std::future<Profile> profile;
    if (plan_.profiles) profile = start_profile(target, !plan_.settings.needs_quiet());
    add_lacking_extras(place, target, saving);
    absorb(device, supervise(target, plan_.settings, jobs, saving));
    reject_compile_errors(device);
    if (plan_.user_code) add_builtins(target, observer, device);
    add_language_differences(target, plan_.settings, jobs_[place], device);
    if (profile.valid()) device.behaviour = profile.get().types;
  }

  void add_builtins(const Target& target, const Observer& observer, DeviceResult& device) const {
    std::vector<Job> jobs = plan_.jobs;
    for (Job& job : jobs) job.user_code.reset();
    const DeviceResult builtins = supervise(target, plan_.settings, jobs, observer);
    const auto cases = by_key(builtins.results);
    for (CaseResult& result : device.results) {
      const CaseResult& builtin = *cases.at(result.key());
      result.builtin = {builtin.status, builtin.max_ulp, builtin.cost.kernel_ns};
    }
  }

  Stopwatch stopwatch_;
  ProgressLine line_;
  const RunConfig& config_;
  RunPlan plan_;
  DiffOptions diff_options_;
  std::optional<Run> baseline_;
  SelectedDevices devices_;
  Run run_;
  /// The jobs of each device.
  std::vector<std::vector<Job>> jobs_;
  std::shared_ptr<ResumeFile> resume_file_;
};

}  // namespace

FinishedRun run(const RunConfig& config) { return Runner(config).run(); }

}  // namespace clprec
