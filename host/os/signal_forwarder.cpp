#include "host/os/signal_forwarder.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <vector>

namespace clprec::os {
namespace {

std::atomic<pid_t> forwarded_to;
std::atomic<int> witness_socket;
std::atomic<int> last_stop_signal;

/// Those that one program sends to another, and that it can catch.
std::vector<int> forwarded_signals() {
  std::vector<int> signals{SIGHUP,  SIGINT,  SIGQUIT, SIGABRT,  SIGUSR1, SIGUSR2, SIGALRM,
                           SIGTERM, SIGXCPU, SIGURG,  SIGWINCH, SIGIO,   SIGPWR,  SIGCONT};
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) signals.push_back(signal);
  return signals;
}

/// Answers, for each signal's number, whether this process has got that signal. All are blocked.
[[noreturn]] void be_witness(int socket, pid_t child) {
  // Without clprec's name, `pkill clprec` does not reach it.
  prctl(PR_SET_NAME, "witness");
  std::memset(program_invocation_name, ' ', std::strlen(program_invocation_name));
  for (char signal = 0; read(socket, &signal, 1) == 1;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, signal);
    // A job scheduler signals the processes of a job one by one.
    const timespec patience{0, 50'000'000};
    const char has_it =
        TEMP_FAILURE_RETRY(sigtimedwait(&asked, nullptr, &patience)) == signal ? 1 : 0;
    send(socket, &has_it, 1, MSG_NOSIGNAL);
  }
  kill(child, SIGKILL);  // Only the death of the parent closes the socket.
  _exit(0);
}

void forward_signal(int signal) {
  const int saved = errno;
  if (signal == SIGTERM || signal == SIGHUP) last_stop_signal = signal;
  char message = static_cast<char>(signal);
  const bool reached_group = send(witness_socket, &message, 1, MSG_NOSIGNAL) == 1 &&
                             read(witness_socket, &message, 1) == 1 && message != 0;
  if (!reached_group || getpgid(forwarded_to) != getpgrp()) kill(forwarded_to, signal);
  errno = saved;
}

}  // namespace

SignalForwarder::SignalForwarder(int child) {
  std::pair<File, File> ends = File::socket_pair();
  File& ours = ends.first;
  File& theirs = ends.second;
  struct sigaction forward{};
  forward.sa_handler = forward_signal;
  sigfillset(&forward.sa_mask);
  sigset_t earlier;
  pthread_sigmask(SIG_BLOCK, &forward.sa_mask, &earlier);
  witness_ = fork();
  if (witness_ == 0) {
    ours = {};
    be_witness(theirs.descriptor(), child);
  }
  theirs = {};
  to_witness_ = std::move(ours);
  witness_socket = to_witness_.descriptor();
  forwarded_to = child;
  last_stop_signal = 0;
  for (const int signal : forwarded_signals()) sigaction(signal, &forward, &before_[signal]);
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

SignalForwarder::~SignalForwarder() {
  for (const auto& [signal, action] : before_) sigaction(signal, &action, nullptr);
  if (witness_ < 0) return;
  kill(witness_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(witness_, nullptr, 0));
}

int SignalForwarder::stop_signal() { return last_stop_signal; }

}  // namespace clprec::os
