#include "host/worker/serve.hpp"

#include <fcntl.h>
#include <sys/prctl.h>

#include <csignal>
#include <future>
#include <numeric>

#include "host/stopwatch.hpp"
#include "host/sweep/sweep.hpp"
#include "host/worker/channel.hpp"
#include "host/worker/protocol.hpp"
#include "reference/numbers/big.hpp"

namespace clprec {
namespace {

/// Sharing a program saves parsing the built-ins' header again, about 30% of PoCL's compile time.
constexpr std::size_t batch_size = 8;

/// How many of `jobs` can share a program with the first.
std::size_t batch_length(std::span<const Job> jobs) {
  std::size_t count = 1;
  while (count < std::min(batch_size, jobs.size()) && jobs[count].mode == jobs[0].mode &&
         !jobs[0].user_code)
    ++count;
  return count;
}

/// Jobs that share a program, ready to run.
struct Prepared {
  std::size_t first = 0;
  cl::Program program;
  /// Empty if the program did not build.
  std::vector<std::optional<InputSet>> inputs;
};

class Server {
 public:
  [[noreturn]] void run(const std::string& library) {
    guarded([&] {
      driver_ = load_driver(library);
      send({.kind = Event::Kind::hello, .driver = driver_.info});
      while (channel_.fill()) {
        while (const auto line = channel_.take_line()) answer(decode_request(*line));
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
    } catch (const cl::Error& error) {
      send({.kind = Event::Kind::broken, .text = describe(error)});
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
    const cl::Device& device = driver_.devices.at(request.platform).at(request.device);
    if (session_ && session_->device()() == device()) return;
    session_.reset();
    session_.emplace(device, driver_.info.platforms[request.platform].devices.at(request.device));
  }

  Prepared prepare(const Request& request, std::size_t first, std::size_t count) {
    std::vector<std::size_t> places(count);
    std::iota(places.begin(), places.end(), first);
    const auto jobs = std::span(request.jobs).subspan(first, count);
    Prepared batch{first, {}, {}};
    send({.kind = Event::Kind::building, .jobs = places});
    try {
      batch.program = session_->build(jobs);
    } catch (const BuildFailure& failure) {
      send({.kind = Event::Kind::rejected, .jobs = places, .text = failure.what()});
      return batch;
    }
    send({.kind = Event::Kind::built, .jobs = places});
    reset_floating_point_environment();
    for (const Job& job : jobs) {
      auto& inputs = batch.inputs.emplace_back();
      if (job.lanes.empty()) inputs.emplace(request.settings.inputs_for(job));
    }
    release_thread_caches();
    return batch;
  }

  void run_batch(const Request& request, const Prepared& batch) {
    for (std::size_t i = 0; i < batch.inputs.size(); ++i) {
      const std::size_t place = batch.first + i;
      const Job& job = request.jobs[place];
      send({.kind = Event::Kind::running, .jobs = {place}});
      const auto progress = [&](double fraction) { report_progress(place, fraction); };
      send({.kind = Event::Kind::done,
            .jobs = {place},
            .results = batch.inputs[i] ? sweep(*session_, batch.program, job, *batch.inputs[i],
                                               request.settings, progress)
                                       : std::vector{evaluate(*session_, batch.program, job)}});
    }
  }

  /// Later batches compile while earlier ones run.
  void answer(const Request& request) {
    open(request);
    if (request.jobs.empty()) session_->read_ilogb_macros(session_->build({}));
    const std::size_t ahead = std::min(available_cores(), 8U);
    std::deque<std::future<Prepared>> batches;
    std::size_t next = 0;
    const auto start_more = [&] {
      while (next < request.jobs.size() && batches.size() < ahead) {
        const std::size_t count = batch_length(std::span(request.jobs).subspan(next));
        batches.push_back(std::async(std::launch::async, &Server::prepare, this, std::cref(request),
                                     next, count));
        next += count;
      }
    };
    // Unwinding past `batches` would wait for the compiler, which may be what hangs.
    guarded([&] {
      for (start_more(); !batches.empty();) {
        const Prepared batch = batches.front().get();
        batches.pop_front();
        start_more();
        run_batch(request, batch);
      }
    });
    send({.kind = Event::Kind::idle});
  }

  Channel channel_{worker_descriptor};
  std::mutex sending_;
  Stopwatch clock_;
  std::atomic<double> next_report_ = 0;
  LoadedDriver driver_;
  std::optional<Session> session_;
};

}  // namespace

void serve(const std::string& library) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A linker that the driver starts must not keep the socket open after a crash.
  fcntl(worker_descriptor, F_SETFD, FD_CLOEXEC);
  Server().run(library);
}

}  // namespace clprec
