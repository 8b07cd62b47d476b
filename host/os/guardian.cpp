#include "host/os/guardian.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>
#include <tuple>

#include "host/os/signals.hpp"

namespace clprec::os {
namespace {

/// A process that SIGKILL has not yet stopped could still write to a file.
void kill_group(int group) {
  constexpr int most_milliseconds = 1000;
  for (int waited = 0; waited < most_milliseconds && kill(-group, SIGKILL) == 0; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

Guardian::Guardian(const std::function<void()>& last_act) {
  File theirs;
  std::tie(line_, theirs) = File::socket_pair();
  // The copy never lets these signals through.
  const EndingSignalsHeld held;
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (id_ != 0) return;
  line_ = File();
  setsid();
  int group = 0;
  while (theirs.read_some(reinterpret_cast<char*>(&group), sizeof group) != 0) {
  }
  if (group != 0) kill_group(group);
  last_act();
  _exit(0);
}

Guardian::~Guardian() {
  line_ = File();
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

void Guardian::watch_group(int group) const {
  line_.send({reinterpret_cast<const char*>(&group), sizeof group});
}

}  // namespace clprec::os
