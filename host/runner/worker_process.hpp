// The parent's handle on a worker process.
#pragma once

#include <sys/types.h>

#include <memory>

#include "host/model/channel.hpp"
#include "host/model/protocol.hpp"

namespace clprec {

inline constexpr const char* this_program = "/proc/self/exe";

/// The worker crashed, hung or gave up. It is no longer running.
class WorkerLost : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    crash,
    timeout,
    /// An OpenCL call or a build failed, or the device went away.
    failure
  };

  WorkerLost(const std::string& reason, Kind how) : std::runtime_error(reason), kind(how) {}

  Kind kind;
};

class WorkerProcess {
 public:
  /// `timeout` is how many seconds the worker may stay silent.
  WorkerProcess(std::string program, std::string library, double timeout)
      : program_(std::move(program)), library_(std::move(library)), timeout_(timeout) {}
  ~WorkerProcess() { stop(); }
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  /// Another worker for the same driver, not yet started.
  WorkerProcess sibling() const { return {program_, library_, timeout_}; }

  /// Returns at once, so that several drivers can load at the same time.
  void start();
  /// Waits for the worker's first message, which lists the driver's platforms. Throws WorkerLost.
  DriverInfo await_driver_info();
  /// Starts the worker again if it was lost. Throws WorkerLost.
  void send(const Request& request);
  /// Throws WorkerLost.
  Event receive() { return receive(timeout_); }
  /// The contents of a task's buffers. Both throw WorkerLost.
  void send_bytes(std::string_view bytes);
  std::string receive_bytes(std::size_t count);
  /// Returns the wait status.
  int stop();

 private:
  Event receive(double timeout);
  /// False at the end of the output.
  bool read_output();
  /// Stops the worker and throws. The reason of a crash comes from the wait status.
  [[noreturn]] void lose(WorkerLost::Kind kind, std::string reason = "");

  std::string program_;
  std::string library_;
  double timeout_;
  pid_t pid_ = 0;
  std::unique_ptr<Channel> channel_;
  /// The worker's standard output and error, and the last bytes read from them.
  int output_ = -1;
  std::string output_tail_;
};

}  // namespace clprec
