// A run: every selected case on every selected device.
#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>

#include "host/cli/commands.hpp"
#include "host/cli/devices.hpp"
#include "host/cli/replays.hpp"
#include "host/cli/saved_commands.hpp"
#include "host/cli/user_files.hpp"
#include "host/report/load.hpp"
#include "host/report/match.hpp"
#include "host/report/merge.hpp"
#include "host/report/reproducer.hpp"
#include "host/runner/profile.hpp"
#include "host/runner/progress.hpp"
#include "host/runner/resume_file.hpp"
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
  if (!target.info.type(*job.format).supported || !job.obstacle.empty()) return 0;
  return 1 + static_cast<double>(InputSet::bulk_size(*job.function, *job.format, effort)) / 0x1p22;
}

/// The places of the GPUs that can run at the same time: each card once, if there are several.
std::set<std::size_t> separate_gpus(const std::vector<Target>& targets) {
  std::set<std::size_t> places;
  std::set<std::string> cards;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (targets[i].info.kind == "gpu" && cards.insert(targets[i].info.id).second) places.insert(i);
  }
  return places.size() > 1 ? places : std::set<std::size_t>{};
}

class Runner {
 public:
  explicit Runner(const Words& words)
      : words_(words),
        options_(run_options(words)),
        diff_options_(diff_options(words)),
        baseline_(words.has("--baseline") ? std::optional(load_run(*words.one("--baseline")))
                                          : std::nullopt),
        bench_(words),
        run_(options_.run),
        jobs_(bench_.targets.size(), options_.jobs) {
    if (words.has("--reproducer")) prepare_directory(*words.one("--reproducer"));
    for (const std::string& note : options_.notes) std::fputs(indented(note, "").c_str(), stderr);
    run_.unavailable = bench_.all_unavailable();
    for (const Target& target : bench_.targets) {
      DeviceResult& device = run_.devices.emplace_back();
      device.device = target.info;
      device.driver_build = fingerprint_of_file(target.library);
      device.selector = bench_.selector_of(target);
    }
    if (baseline_) use_baseline();
    resume_file_ = std::make_shared<ResumeFile>(words.one("--resume"), words.one("--json"), run_);
  }

  Outcome run() {
    run_devices();
    finish_run(run_);
    run_.seconds = to_microseconds(resume_file_->seconds_before() + stopwatch_.seconds());
    if (baseline_) run_.diff = compare_runs(*baseline_, run_, diff_options_);
    std::string remark;
    std::exception_ptr failure;
    try {
      if (const auto directory = words_.one("--reproducer")) {
        remark = fmt::format("Wrote {} reproducer(s) to {}\n",
                             write_reproducers(*directory, run_, options_.user_code),
                             printable(*directory));
      }
    } catch (const InputError&) {
      failure = std::current_exception();
    }
    Outcome outcome = outcome_of(std::move(run_), words_);
    outcome.text += remark;
    outcome.failure = failure;
    outcome.conclude = [resume_file = resume_file_](bool saved) {
      return resume_file->conclude(saved);
    };
    return outcome;
  }

 private:
  /// Narrows the baseline to what was selected, and takes its witnesses.
  void use_baseline() {
    diff_options_.effort_is_chosen = true;
    std::set<CaseKey> planned;
    for (const Job& job : options_.jobs) {
      for (const int width : job.widths) planned.insert(job.key(width));
    }
    for (DeviceResult& device : baseline_->devices)
      std::erase_if(device.results,
                    [&](const CaseResult& c) { return !planned.contains(c.key()); });
    // A device that is here but was not selected is not missing.
    std::vector<DeviceInfo> present = infos_of(run_);
    for (const Target& target : bench_.drivers.targets()) {
      if (std::count(bench_.selected.devices.begin(), bench_.selected.devices.end(),
                     target.info.index) == 0)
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
    const std::vector<Target>& targets = bench_.targets;
    std::map<std::size_t, std::future<void>> together;
    for (const std::size_t i : separate_gpus(targets)) {
      together[i] = std::async(std::launch::async, [&, i] {
        Target own = targets[i];
        WorkerProcess worker = own.worker->sibling();  // Two cards may share a driver.
        own.worker = &worker;
        run_device(i, own, false);
      });
    }
    for (auto& [place, done] : together) done.get();
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (!together.contains(i)) run_device(i, targets[i], true);
      bench_.drivers.keep_only(std::span(targets).subspan(i + 1));
    }
  }

  /// Takes the finished jobs' results from the journal, and returns the other jobs.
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
      } else {
        left.push_back(job);
      }
    }
    return left;
  }

  /// Each device has its own progress, since one's speed says nothing of the next one's.
  void run_device(std::size_t place, const Target& target, bool alone) {
    DeviceResult& device = run_.devices[place];
    const std::vector<Job> jobs = take_finished(place);
    const std::string ordinal =
        run_.devices.size() > 1 ? fmt::format("{} of {}: ", place + 1, run_.devices.size()) : "";
    const auto weight = [&](const Job& job, double cases) {
      return weight_of(target, job, options_.settings.effort) * cases;
    };
    double total = 0;
    for (const Job& job : jobs) total += weight(job, static_cast<double>(job.widths.size()));
    Progress progress(
        fmt::format("Testing {}{} ({}){}", ordinal, target.info.name, target.info.platform,
                    device.results.empty()
                        ? ""
                        : fmt::format(", resuming after {} case(s)", device.results.size())),
        options_.user_code ? 2 * total : total, alone);
    double done = 0;
    Observer observer{.progress = [&](const Job& job, std::size_t cases_done, double fraction) {
      done += weight(job, static_cast<double>(cases_done));
      progress.update(done + weight(job, static_cast<double>(job.widths.size()) * fraction),
                      (alone ? "" : ordinal) + job.name());
    }};
    observer.found = [&](const DeviceResult& added) { resume_file_->add(place, added); };
    observer.hung = [&](const Job& job) {
      progress.note(fmt::format(
          "{}{} timed out, and may again if retried. To wait less, use --timeout or --skips.",
          alone ? "" : ordinal, job.name()));
    };
    absorb(device, supervise(target, options_.settings, jobs, observer));
    try {
      reject_compile_errors(device);
    } catch (const InputError&) {
      resume_file_->discard();
      throw;
    }
    if (options_.user_code) add_builtins(target, {observer.progress}, device);
    if (options_.profiles) device.behaviour = device_profile(target).types;
  }

  void add_builtins(const Target& target, const Observer& observer, DeviceResult& device) const {
    std::vector<Job> jobs = options_.jobs;
    for (Job& job : jobs) job.user_code.reset();
    const DeviceResult builtins = supervise(target, options_.settings, jobs, observer);
    const auto cases = by_key(builtins.results);
    for (CaseResult& result : device.results) {
      const CaseResult& builtin = *cases.at(result.key());
      result.builtin = {builtin.status, builtin.max_ulp, builtin.cost.kernel_ns};
    }
  }

  Stopwatch stopwatch_;
  const Words& words_;
  Options options_;
  DiffOptions diff_options_;
  std::optional<Run> baseline_;
  SelectedDevices bench_;
  Run run_;
  /// For each device.
  std::vector<std::vector<Job>> jobs_;
  std::shared_ptr<ResumeFile> resume_file_;
};

}  // namespace

Command run_command() {
  return {"",
          "Measures the floating-point error of OpenCL devices against MPFR and the specification.",
          device_flags() + run_flags() + baseline_flags() + output_flags(all_outputs),
          {"clprec --platform all --html report.html",
           "clprec --device gpu --function 'exp*,log' --type float --effort exhaustive",
           "clprec --baseline good.json --junit results.xml"},
          [](const Words& words) { return Runner(words).run(); }};
}

}  // namespace clprec
