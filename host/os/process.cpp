#include "host/os/process.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "host/os/signal_forwarder.hpp"
#include "host/os/signals.hpp"
#include "host/os/system.hpp"

namespace clprec::os {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

}  // namespace

Process::Process(ProcessSetup setup) : leads_group_(setup.leads_group) {
  // If this process was started with SIGCHLD ignored, the system would discard the wait status.
  std::signal(SIGCHLD, SIG_DFL);
  std::vector<std::string> settings = environment();
  for (const auto& [name, value] : setup.variables) {
    const std::string start = name + "=";
    std::erase_if(settings, [&start](const std::string& old) { return old.starts_with(start); });
    if (!value.empty()) settings.push_back(start + value);
  }
  sigset_t restored;
  sigemptyset(&restored);
  for (const int signal : signals_survived()) sigaddset(&restored, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, (setup.dies_of_failed_writes ? POSIX_SPAWN_SETSIGDEF : 0) |
                                            (leads_group_ ? POSIX_SPAWN_SETPGROUP : 0));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [theirs, ours] : setup.descriptors)
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  const std::string& file = setup.file.empty() ? setup.words.at(0) : setup.file;
  const int error = posix_spawnp(&id_, file.c_str(), &actions, &attributes,
                                 pointers_to(setup.words).data(), pointers_to(settings).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run '" + file + "'");
}

int Process::wait() {
  if (id_ != 0) TEMP_FAILURE_RETRY(waitpid(id_, &wait_status_, 0));
  id_ = 0;
  return wait_status_;
}

int Process::kill() {
  if (id_ != 0) ::kill(leads_group_ ? -id_ : id_, SIGKILL);
  return wait();
}

bool Process::has_ended() const {
  siginfo_t state{};
  return id_ == 0 || waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         state.si_pid != 0;
}

int Process::wait_forwarding_signals(int& stop_signal) {
  const SignalForwarder forwarder(id_);
  wait();
  stop_signal = SignalForwarder::stop_signal();
  return wait_status_;
}

void Process::suspend(bool suspends) const {
  if (id_ != 0) ::kill(id_, suspends ? SIGSTOP : SIGCONT);
}

std::optional<int> ending_signal(int wait_status) {
  return WIFSIGNALED(wait_status) ? std::optional(WTERMSIG(wait_status)) : std::nullopt;
}

int exit_code(int wait_status) { return WEXITSTATUS(wait_status); }

void end_like(int wait_status) {
  if (const auto signal = ending_signal(wait_status)) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(*signal, SIG_DFL);
    std::raise(*signal);
  }
  std::exit(exit_code(wait_status));
}

}  // namespace clprec::os
