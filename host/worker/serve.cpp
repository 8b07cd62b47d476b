#include "host/worker/serve.hpp"

#include <future>
#include <numeric>

#include "host/model/channel.hpp"
#include "host/model/describe.hpp"
#include "host/model/protocol.hpp"
#include "host/os/signals.hpp"
#include "host/os/system.hpp"
#include "host/support/cores.hpp"
#include "host/support/stopwatch.hpp"
#include "host/worker/other_language.hpp"
#include "host/worker/run_job.hpp"
#include "host/worker/single_launch.hpp"
#include "host/worker/verdict_cache.hpp"
#include "reference/inputs/literals.hpp"
#include "reference/numbers/big.hpp"

namespace clprec {
namespace {

/// A job, ready to run.
struct Prepared {
  Job job;
  Compiled code{};
  /// Set only for a sweep.
  std::optional<InputSet> inputs{};
  DeviceScreen screen{};
  /// For a work::CompareLanguages, the same call in OpenCL C.
  Compiled twin{};
};

/// Jobs that share a program. Empty if it did not build.
struct PreparedBatch {
  std::size_t first = 0;
  std::vector<Prepared> jobs;
};

/// In mode `folded`, turns a sweep or a replay into calls on literals.
void choose_folded_calls(Job& job, const SweepSettings& settings, const DeviceInfo& device) {
  if (job.mode != Mode::folded) return;
  work::Fold fold;
  if (const auto* replay = job.as<work::Replay>()) {
    for (const RepeatedLaunch& launch : replay->launches) fold.literals.append_range(launch.lanes);
  } else if (job.as<work::Sweep>() != nullptr) {
    fold.literals = choose_literals(Rules(*job.function, *job.format, job.traits_on(device)),
                                    settings.inputs_for(job), job.widths.front(), settings.seed);
  } else {
    return;
  }
  job.work = std::move(fold);
}

class Server {
 public:
  [[noreturn]] void run(Api api, const std::string& library) {
    guarded([&] {
      driver_ = api == Api::opencl ? backend::load_opencl(library)
                : api == Api::host ? backend::load_host(library)
                                   : backend::load_cuda();
      send({.kind = Event::Kind::hello, .driver = driver_->info});
      while (channel_.fill()) {
        while (const auto line = channel_.take_line()) {
          const Request request = decode_request(*line);
          request.script_bytes != 0 ? perform(request) : answer(request);
        }
      }
    });
    std::_Exit(0);  // Drivers are known to crash or hang in their exit handlers.
  }

 private:
  /// After a failed call a context may be beyond use, so the worker ends and is started anew.
  template <class Work>
  void guarded(Work work) {
    try {
      return work();
    } catch (const std::exception& error) {
      send({.kind = Event::Kind::broken, .text = error.what()});
    }
    std::_Exit(1);
  }

  void send(const Event& event) {
    const std::lock_guard lock(sending_);
    if (!channel_.send(encode(event))) std::_Exit(1);
  }

  void report_progress(std::size_t job, double fraction) {
    const double now = clock_.seconds();
    if (now < next_report_) return;
    next_report_ = now + 0.1;
    send({.kind = Event::Kind::running, .jobs = {job}, .fraction = fraction});
  }

  void open(const Request& request) {
    const std::pair place(request.platform, request.device);
    if (std::exchange(open_place_, place) == place) return;
    scripts_.reset();
    session_.reset();
    session_.emplace(driver_->open(request.platform, request.device),
                     driver_->info.platforms[request.platform].devices.at(request.device),
                     watchdog_);
  }

  PreparedBatch prepare(const Request& request, std::size_t first, std::size_t count) {
    watchdog_.count_compilers(1);
    PreparedBatch batch = compile(request, first, count);
    watchdog_.count_compilers(-1);
    return batch;
  }

  PreparedBatch compile(const Request& request, std::size_t first, std::size_t count) {
    std::vector<std::size_t> places(count);
    std::ranges::iota(places, first);
    send({.kind = Event::Kind::building, .jobs = places});
    reset_floating_point_environment();
    std::vector<Job> jobs(request.jobs.begin() + first, request.jobs.begin() + first + count);
    for (Job& job : jobs) choose_folded_calls(job, request.settings, session_->info());
    std::vector<Compiled> compiled;
    std::vector<Compiled> twins(count);
    try {
      compiled = session_->device().compile(jobs, request.settings.shares_kernels());
      if (jobs[0].as<work::CompareLanguages>() != nullptr) {
        std::vector<Job> in_c = jobs;
        for (Job& job : in_c) job.mode = Mode::standard;
        twins = session_->device().compile(in_c, request.settings.shares_kernels());
      }
    } catch (const BuildFailure& failure) {
      send({.kind = Event::Kind::rejected, .jobs = places, .text = failure.what()});
      return {};
    }
    // A crash in the first launch of a shared kernel is the fault of the batch, not of its first
    // job.
    for (const auto& [code, entry, why_skipped] : compiled) {
      if (entry.shared && entry.first_choice == 0) code->warm_up(entry, SIZE_MAX);
    }
    reset_floating_point_environment();
    PreparedBatch batch{first, {}};
    for (std::size_t i = 0; i < count; ++i) {
      Prepared& prepared =
          batch.jobs.emplace_back(Prepared{.job = jobs[i], .code = compiled[i], .twin = twins[i]});
      if (const auto* sweep = jobs[i].as<work::Sweep>();
          sweep != nullptr && compiled[i].why_skipped.empty()) {
        prepared.inputs.emplace(request.settings.inputs_for(jobs[i], sweep->only));
        prepared.screen =
            prepare_screen(*session_, prepared.code, jobs[i], *prepared.inputs, request.settings);
        reset_floating_point_environment();
      }
    }
    send({.kind = Event::Kind::built, .jobs = places});
    release_thread_caches();
    // A compiler leaves hundreds of MiB in the heap of each thread that it ran in.
    os::release_free_memory();
    return batch;
  }

  std::vector<CaseResult> run_job(const Prepared& prepared, const SweepSettings& settings,
                                  const ProgressSink& progress) {
    const auto& [job, code, inputs, screen, twin] = prepared;
    if (job.as<work::Eval>() != nullptr) return {evaluate(*session_, code, job)};
    if (job.as<work::Replay>() != nullptr) return {replay(*session_, code, job)};
    if (job.as<work::Fold>() != nullptr) return {fold(*session_, code, job)};
    if (job.as<work::Bisect>() != nullptr) {
      launch_parts(*session_, code, job, settings, [&progress] { progress(-1); });
      return {};
    }
    if (job.as<work::CompareLanguages>() != nullptr)
      return compare_languages(*session_, code, twin, job, settings.inputs_for(job), progress);
    return run_sweep(*session_, code, screen, job, inputs.value(), settings, progress);
  }

  std::vector<CaseResult> results_of(const Prepared& prepared, const SweepSettings& settings,
                                     const ProgressSink& progress) {
    const Job& job = prepared.job;
    const auto unjudged = [&](Status status, const std::string& reason) {
      const Rules rules(*job.function, *job.format, job.traits_on(session_->info()));
      std::vector<CaseResult> results;
      results.reserve(job.widths.size());
      for (const int width : job.widths)
        results.push_back(unjudged_case(rules, width, status, reason));
      return results;
    };
    if (!prepared.code.why_skipped.empty())
      return unjudged(Status::skip, prepared.code.why_skipped);
    try {
      return run_job(prepared, settings, progress);
    } catch (const SpoiltLaunch& spoilt) {
      return unjudged(Status::error, spoilt.what());
    }
  }

  void run_batch(const Request& request, const PreparedBatch& batch) {
    for (std::size_t i = 0; i < batch.jobs.size(); ++i) {
      const std::size_t place = batch.first + i;
      send({.kind = Event::Kind::running, .jobs = {place}});
      std::atomic<double> done = 0;
      const auto progress = [&](double fraction) {
        report_progress(place, fraction < 0 ? done.load() : done = fraction);
      };
      Event event{.kind = Event::Kind::done,
                  .jobs = {place},
                  .results = results_of(batch.jobs[i], request.settings, progress)};
      if (!event.results.empty()) {
        event.returned = std::move(event.results[0].returned);
        event.sampled = std::move(event.results[0].sampled);
      }
      send(event);
    }
  }

  void perform(const Request& request) {
    const std::string script = channel_.receive_bytes(request.script_bytes).value();
    open(request);
    if (!scripts_) scripts_ = session_->device().script_runner();
    std::string data;
    send({.kind = Event::Kind::idle,
          .script = scripts_->run(script, data, [this] { report_progress(0, 0); })});
    channel_.send_bytes(data);
  }

  /// Later batches compile while earlier ones run.
  void answer(const Request& request) {
    open(request);
    if (request.jobs.empty()) session_->device().check();
    // Each thread that compiles takes memory, and the other workers compile too.
    const std::size_t ahead =
        std::clamp(available_cores() / std::max(request.settings.workers, 1U), 2U, 8U);
    std::deque<std::future<PreparedBatch>> batches;
    std::size_t next = 0;
    const auto start_more = [&] {
      while (next < request.jobs.size() && batches.size() < ahead) {
        const std::size_t count =
            batch_length(std::span(request.jobs).subspan(next), request.settings.shares_kernels());
        batches.push_back(std::async(std::launch::async, &Server::prepare, this, std::cref(request),
                                     next, count));
        next += count;
      }
    };
    // Unwinding past `batches` would wait for the compiler, which may be what hangs.
    guarded([&] {
      for (start_more(); !batches.empty();) {
        const PreparedBatch batch = batches.front().get();
        batches.pop_front();
        start_more();
        run_batch(request, batch);
      }
    });
    send({.kind = Event::Kind::idle});
  }

  Channel channel_{os::File(worker_descriptor)};
  std::mutex sending_;
  Stopwatch clock_;
  std::atomic<double> next_report_ = 0;
  Watchdog watchdog_{[this](const Event& event) { send(event); }};
  std::unique_ptr<backend::Driver> driver_;
  /// The platform and the device of the session.
  std::optional<std::pair<std::size_t, std::size_t>> open_place_;
  std::optional<Session> session_;
  std::unique_ptr<backend::ScriptRunner> scripts_;
};

}  // namespace

void serve(Api api, const std::string& library) {
  os::leave_ending_to_parent();
  VerdictCache::of_user();  // Takes note of the libraries, before the driver is among them.
  Server().run(api, library);
}

}  // namespace clprec
