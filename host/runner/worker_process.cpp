#include "host/runner/worker_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "host/support/stopwatch.hpp"

namespace clprec {
namespace {

void check(int error, const char* what) {
  if (error != 0) throw std::system_error(error, std::generic_category(), what);
}

std::string describe_end(int status) {
  if (WIFSIGNALED(status)) {
    return fmt::format("crash: the driver's process ended with signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return fmt::format("crash: the driver's process exited with status {}", WEXITSTATUS(status));
}

}  // namespace

void WorkerProcess::start() {
  std::array<int, 2> socket{};
  std::array<int, 2> output{};
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket.data()) != 0 ? errno : 0,
        "socketpair");
  check(pipe2(output.data(), O_CLOEXEC) != 0 ? errno : 0, "pipe");
  channel_ = std::make_unique<Channel>(socket[0]);
  output_ = output[0];
  fcntl(output_, F_SETFL, O_NONBLOCK);
  output_tail_.clear();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket[1], worker_descriptor);
  std::string name = "clprec";
  std::string flag(worker_flag);
  const std::array<char*, 4> arguments{name.data(), flag.data(), library_.data(), nullptr};
  const int error =
      posix_spawn(&pid_, program_.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(socket[1]);
  close(output[1]);
  check(error, "cannot start a worker");
}

DriverInfo WorkerProcess::await_driver_info() {
  // A short --timeout is meant for kernels. A driver may take longer to load from a cold disk.
  return receive_within(std::max(timeout_, 15.0), {}).value().driver;
}

void WorkerProcess::send(const Request& request) {
  if (pid_ == 0) {
    start();
    const DriverInfo driver = await_driver_info();
    if (driver.platforms.size() <= request.platform ||
        driver.platforms[request.platform].devices.size() <= request.device) {
      lose(WorkerLost::Kind::failure, "the device was gone when its driver was loaded again");
    }
  }
  if (!channel_->send(encode(request))) lose(WorkerLost::Kind::crash);
}

void WorkerProcess::send_bytes(std::string_view bytes) {
  if (!channel_->send_bytes(bytes)) lose(WorkerLost::Kind::crash);
}

std::string WorkerProcess::receive_bytes(std::size_t count) {
  std::optional<std::string> bytes = channel_->receive_bytes(count);
  if (!bytes) lose(WorkerLost::Kind::crash);
  return std::move(*bytes);
}

std::optional<Event> WorkerProcess::receive_within(double timeout,
                                                   const std::function<bool(double)>& waits) {
  for (double silence = 0;;) {
    if (const auto line = channel_->take_line()) {
      Event event = decode_event(*line);
      if (event.kind == Event::Kind::broken) lose(WorkerLost::Kind::failure, event.text);
      return event;
    }
    if (waits && !waits(silence)) return std::nullopt;
    if (silence >= timeout)
      lose(WorkerLost::Kind::timeout, fmt::format("time-out: no progress for {} s", timeout));
    std::array<pollfd, 2> watched{{{channel_->descriptor(), POLLIN, 0}, {output_, POLLIN, 0}}};
    const Stopwatch waited;
    poll(watched.data(), watched.size(), 100);
    if (watched[1].revents != 0) read_output();
    if (watched[0].revents != 0) {
      if (!channel_->fill()) lose(WorkerLost::Kind::crash);
    } else if (!is_suspended_) {
      silence += std::min(waited.seconds(), 0.2);  // Time spent suspended is not the driver's.
    }
  }
}

bool WorkerProcess::read_output() {
  std::array<char, 4096> bytes;
  const ssize_t count = read(output_, bytes.data(), bytes.size());
  if (count == 0) {
    close(output_);
    output_ = -1;
  }
  if (count <= 0) return false;
  output_tail_.append(bytes.data(), count);
  constexpr std::size_t kept = 2048;
  if (output_tail_.size() > kept) output_tail_.erase(0, output_tail_.size() - kept);
  return true;
}

std::string WorkerProcess::with_last_output(std::string reason) {
  // A pipe holds 16 of these reads.
  for (int reads = 0; reads < 16 && output_ >= 0 && read_output();) ++reads;
  output_tail_.erase(output_tail_.find_last_not_of(" \n") + 1);
  if (!output_tail_.empty()) reason += "\nThe driver's last output:\n" + output_tail_;
  return reason;
}

void WorkerProcess::lose(WorkerLost::Kind kind, const std::string& reason) {
  const std::string output = with_last_output("");
  const int status = stop();
  throw WorkerLost((kind == WorkerLost::Kind::crash ? describe_end(status) : reason) + output,
                   kind);
}

void WorkerProcess::suspend(bool suspends) {
  if (pid_ != 0 && std::exchange(is_suspended_, suspends) != suspends)
    kill(pid_, suspends ? SIGSTOP : SIGCONT);
}

int WorkerProcess::stop() {
  is_suspended_ = false;
  int status = 0;
  if (pid_ != 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, &status, 0);
  }
  pid_ = 0;
  channel_.reset();
  if (output_ >= 0) close(output_);
  output_ = -1;
  return status;
}

}  // namespace clprec
