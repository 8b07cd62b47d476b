#include "host/runner/supervise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <set>

#include "host/model/describe.hpp"
#include "host/model/kernel_source.hpp"
#include "host/report/reproducer/reproducer.hpp"
#include "host/runner/attempt.hpp"
#include "host/support/build_options.hpp"
#include "host/support/cores.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

bool is_in_skip_list(const Job& job) {
  const auto* skip = job.as<work::Skip>();
  return skip != nullptr && skip->is_listed;
}

/// Empty if the device has what the call needs beyond its arguments.
std::string why_no_facility(const Job& job, const DeviceInfo& device, const BuildOptions& options) {
  const Facility facility = job.facility();
  const Spelling& spelling = job.function->spelling;
  if (is_image(facility) && !device.has_images) return "the device has no images";
  if (facility == Facility::image_to_write && spelling.channel >= ChannelType::srgb8 &&
      !device.has_srgb_writes)
    return "the device cannot write sRGB images";
  if (facility == Facility::work_group && !device.has_work_group_functions)
    return "the device has no work-group functions";
  if (facility == Facility::sub_group && !device.has_sub_group_functions)
    return "the device has no sub-group functions";
  if (is_atomic(facility) &&
      (spelling.atomic_capabilities & ~device.type(*job.format).float_atomics) != 0)
    return "the device has no such atomic operation";
  if (!options.standard().starts_with('1') || job.mode == Mode::spirv) return "";
  return is_collective(facility) ? "OpenCL C 1.x has no work-group or sub-group functions"
         : is_atomic(facility)   ? "OpenCL C 1.x has no atomic floating point"
                                 : "";
}

bool may_screen_itself(const SweepSettings& settings, const DeviceInfo& device) {
  return device.api != Api::host && device.type(binary64).supported &&
         settings.may_screen_on(device);
}

/// Timing and a timed search need the device to themselves, and a long sweep that the host judges
/// fills its cores anyway.
unsigned workers_for(const SweepSettings& settings, const DeviceInfo& device) {
  if (settings.workers != 0) return settings.workers;
  const bool judges_itself = device.kind != DeviceKind::cpu && may_screen_itself(settings, device);
  const bool alone =
      settings.needs_quiet() || (settings.effort == Effort::exhaustive && !judges_itself);
  return alone ? 1 : std::min(available_cores(), 8U);
}

/// Runs all jobs together. After a crash, hang or build failure, runs each suspect job alone, and
/// then each of its widths.
class Supervisor {
 public:
  Supervisor(const Target& target, const SweepSettings& settings, const Observer& observer)
      : target_(target), settings_(settings), observer_(observer) {}

  DeviceResult run(const std::vector<Job>& jobs) {
    std::vector<Job> runnable;
    for (const Job& job : jobs) {
      const std::string reason = why_skipped(job, target_.info, settings_);
      if (reason.empty()) {
        runnable.push_back(job);
      } else {
        record_unjudged(job, Status::skip, reason,
                        is_in_skip_list(job) ? UnjudgedCause::skip_list : UnjudgedCause::other);
      }
    }
    finish(run_on_several_workers(runnable));
    DeviceResult device{target_.info, {}, incidents_};
    for (const Job& job : jobs) {
      for (const int width : job.widths) device.results.push_back(results_.at({job.name(), width}));
    }
    return device;
  }

 private:
  /// Compilers take a lock for their whole process, and they are most of a short run. So several
  /// workers take batches in turn. The suspects of a crash run last, with the device to
  /// themselves. Returns the jobs that remain.
  std::vector<Job> run_on_several_workers(const std::vector<Job>& jobs) {
    const std::size_t most_workers = workers_for(settings_, target_.info);
    std::deque<std::vector<Job>> batches =
        batches_for(jobs, settings_.shares_kernels(), most_workers);
    const std::size_t workers = settings_.workers =
        std::clamp<std::size_t>(batches.size() / 2, 1, most_workers);
    if (workers == 1) return jobs;

    std::vector<Unfinished> interrupted;
    const auto work = [&](WorkerProcess& worker) {
      for (std::unique_lock lock(mutex_); !batches.empty();) {
        const std::vector<Job> batch = std::move(batches.front());
        batches.pop_front();
        lock.unlock();
        Unfinished unfinished = attempt(worker, batch);
        const bool is_lost =
            !unfinished.suspects.empty() && unfinished.cause != UnjudgedCause::build_failure;
        const bool can_go_on = !is_lost || (unfinished.began && attempt(worker, {}).reason.empty());
        lock.lock();
        if (!unfinished.unstarted.empty())
          batches.push_front(std::exchange(unfinished.unstarted, {}));
        if (!unfinished.suspects.empty()) interrupted.push_back(unfinished);
        if (!can_go_on) return;
      }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < workers) {
      helpers.push_back(std::async(std::launch::async, [&] {
        WorkerProcess helper = target_.worker->sibling();
        work(helper);
      }));
    }
    work(*target_.worker);
    for (auto& helper : helpers) helper.get();

    std::vector<Job> rest;
    for (Unfinished& unfinished : interrupted) {
      // A device may admit one process alone.
      if (unfinished.began) {
        isolate(unfinished, false);
      } else {
        rest.append_range(unfinished.suspects);
      }
    }
    for (const auto& batch : batches) rest.append_range(batch);
    return rest;
  }

  void finish(std::vector<Job> jobs) {
    while (!jobs.empty()) {
      if (!why_device_failed_.empty()) {
        for (const Job& job : jobs) record_unjudged(job, Status::error, why_device_failed_);
        return;
      }
      Unfinished unfinished = attempt(*target_.worker, jobs);
      if (!unfinished.suspects.empty()) isolate(unfinished, jobs.size() == 1);
      jobs = std::move(unfinished.unstarted);
    }
  }

  void isolate(const Unfinished& unfinished, bool ran_alone) {
    const Job& first = unfinished.suspects.front();
    const bool screen_is_suspect =
        unfinished.misbehaved && !first.is_retry && may_screen_itself(settings_, target_.info);
    if (ran_alone && first.widths.size() == 1 && !screen_is_suspect) {
      record_unjudged(first, Status::error, unfinished.reason, unfinished.cause);
      return;
    }
    check_device();
    const std::size_t reported_before = errors_ + incidents_.size();
    std::vector<std::string> names;
    for (Job job : unfinished.suspects) {
      job.is_retry = job.is_retry || unfinished.misbehaved;
      names.push_back(job.name());
      if (ran_alone || (unfinished.suspects.size() == 1 && job.widths.size() > 1)) {
        for (const int width : job.widths) {
          Job single = job;
          single.widths = {width};
          finish({single});
        }
      } else {
        finish({job});
      }
    }
    if (unfinished.misbehaved && errors_ + incidents_.size() == reported_before) {
      incidents_.push_back(
          fmt::format("{}\nIt happened during {}, and not again when each ran alone.",
                      unfinished.reason, fmt::join(names, ", ")));
      if (observer_.found) observer_.found({{}, {}, {incidents_.back()}});
    }
  }

  /// A device that can run no kernel at all would otherwise cost a time-out for every case.
  void check_device() {
    if (!why_device_failed_.empty()) return;
    const std::string reason = attempt(*target_.worker, {}).reason;
    if (!reason.empty()) why_device_failed_ = "the device cannot run a trivial kernel: " + reason;
  }

  Unfinished attempt(WorkerProcess& worker, const std::vector<Job>& jobs) {
    const auto locked = [this](auto callback) {
      return [this, callback](const auto&... arguments) {
        const std::lock_guard lock(mutex_);
        return callback(arguments...);
      };
    };
    const AttemptListener listener{
        .running = locked([this](const Job& job, double fraction) {
          if (observer_.progress) observer_.progress(job, 0, fraction);
        }),
        .done = locked([this](const Job& job, const auto& results) { record(job, results); }),
        .waiting = locked([this](const std::string& what) {
          if (observer_.waiting) observer_.waiting(what);
        }),
        .hung = locked([this](const Job& job, const Hang& hang) { record_hang(job, hang); }),
        .timed_out = locked([this](const Job& job) {
          if (job.is_retry || !observer_.note) return;
          observer_.note(job.name() +
                         " timed out, and may again if retried. To wait less, use "
                         "--timeout or --skips.");
        }),
        .has_hung = locked([this](const Function& f) { return hanging_.contains(f.family()); })};
    return attempt_jobs(target_, worker, settings_, jobs, listener);
  }

  void record_hang(Job job, const Hang& hang) {
    job.widths = {hang.call.width};
    if (hanging_.insert(job.function->family()).second && observer_.note) {
      observer_.note(fmt::format("{} hangs. The run goes on, and its faults will show the call.",
                                 case_name(job.key(hang.call.width))));
    }
    record_unjudged(job, Status::error, hang.reason, UnjudgedCause::hang, hang.arguments);
  }

  void record(const Job& job, const std::vector<CaseResult>& results) {
    DeviceResult added;
    for (const CaseResult& found : results) {
      CaseResult& result = results_[{job.name(), found.width}] = found;
      if (job.user_code) result.impl = job.user_code->path + ":" + job.user_code->name;
      result.options = job.options;
      const std::string options = build_options(job, target_.info);
      if (result.worst) result.worst->build_options = options;
      for (Witness& warning : result.warnings) warning.build_options = options;
      for (auto* broken : {&result.witnesses, &result.disputed}) {
        for (Witness& witness : *broken) {
          witness.build_options = options;
          witness.replay = replay_command(result, witness);
        }
      }
      if (observer_.found) added.results.push_back(result);
    }
    if (observer_.found) observer_.found(added);
    if (observer_.progress) observer_.progress(job, results.size(), 0);
  }

  void record_unjudged(const Job& job, Status status, const std::string& reason,
                       UnjudgedCause cause = UnjudgedCause::other,
                       const std::vector<std::string>& hanging_call = {}) {
    const Rules rules(*job.function, *job.format, job.traits_on(target_.info));
    std::vector<CaseResult> results;
    for (const int width : job.widths) {
      CaseResult& result = results.emplace_back(unjudged_case(rules, width, status, reason));
      result.cause = cause;
      result.hanging_call = hanging_call;
    }
    if (status == Status::error) ++errors_;
    record(job, results);
  }

  const Target& target_;
  SweepSettings settings_;
  const Observer& observer_;
  std::map<std::pair<std::string, int>, CaseResult> results_;
  std::vector<std::string> incidents_;
  std::size_t errors_ = 0;
  /// The families of the functions that have hung.
  std::set<std::string_view> hanging_;
  /// Held by the workers' threads to record, and to take a batch.
  std::mutex mutex_;
  /// Why nothing more will run on this device.
  std::string why_device_failed_;
};

}  // namespace

std::string why_cannot_build(Mode mode, const std::string& options, const DeviceInfo& device) {
  if (mode == Mode::spirv && device.spirv_version.empty()) return "the device takes no SPIR-V";
  const bool rounds =
      mode == Mode::rounded_divide_sqrt || math_options_in(options).rounds_divide_sqrt;
  return rounds && !device.type(binary32).correctly_rounded_divide_sqrt
             ? "the device does not offer correctly rounded divide and sqrt"
             : "";
}

std::string why_skipped(const Job& job, const DeviceInfo& device, const SweepSettings& settings) {
  const auto* skip = job.as<work::Skip>();
  if (is_in_skip_list(job)) return std::string(skip_list_prefix) + skip->reason;
  if (!device.unusable.empty()) return device.unusable;
  for (const Format* format : all_formats) {
    if (job.needs(*format) && !device.type(*format).supported)
      return fmt::format("the device has no {}", format->name);
  }
  if (job.mode != Mode::standard && device.api == Api::host) return "a library has no build modes";
  if (!options_of(job.mode, device.standard))
    return fmt::format("{} has no such mode", text_of(device.standard).title);
  if (!job.function->has_mode(job.mode)) return "the call exists only in mode spirv";
  if (std::string why = why_cannot_build(job.mode, job.options, device); !why.empty()) return why;
  if (job.mode == Mode::spirv && job.user_code) return "mode spirv cannot call your OpenCL C";
  if (job.needs_64_bit_integers() && !device.int64) return "the device has no 64-bit integers";
  const BuildOptions options = parse_build_options(job.options);

  if (job.mode == Mode::folded && job.function->operand != nullptr)
    return "a load from memory has no literal argument";
  const Facility facility = job.facility();
  if (std::string why = why_no_facility(job, device, options); !why.empty()) return why;
  if (writes_arguments(job.mode) && job.needs(binary64) &&
      options.has("-cl-single-precision-constant"))
    return "-cl-single-precision-constant would round a literal double";
  if (job.mode == Mode::folded && facility != Facility::none)
    return "a call that needs memory or a group is not folded";
  if (job.mode == Mode::literal && !takes_constants(*job.function))
    return "the function has no second argument to load";
  if (job.mode == Mode::literal && !settings.generates_inputs())
    return "mode literal chooses its own inputs";
  return skip != nullptr ? skip->reason : "";
}

DeviceResult supervise(const Target& target, const SweepSettings& settings,
                       const std::vector<Job>& jobs, const Observer& observer) {
  return Supervisor(target, settings, observer).run(jobs);
}

}  // namespace clprec
