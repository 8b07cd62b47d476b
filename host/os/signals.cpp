#include "host/os/signals.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <tuple>

namespace clprec::os {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/// An entry of a list that only grows, since a handler in another thread may be reading it.
struct Cleanup {
  std::string path;
  std::string message;
  Cleanup* older;
  std::atomic<bool> is_due = true;
};
std::atomic<Cleanup*> newest_cleanup = nullptr;

std::vector<int> newly_ignored;

/// Unlike std::filesystem, it allocates nothing, so a signal handler may call it.
void remove_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 1024> entries{};
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      const std::string_view child = entry->d_name;
      if (child != "." && child != "..") remove_tree(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

void clean_up_and_end(int signal) {
  for (const Cleanup* cleanup = newest_cleanup; cleanup != nullptr; cleanup = cleanup->older) {
    if (!cleanup->is_due) continue;
    if (!cleanup->path.empty()) remove_tree(AT_FDCWD, cleanup->path.c_str());
    std::ignore = write(STDERR_FILENO, cleanup->message.data(), cleanup->message.size());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

EndingSignalsHeld::EndingSignalsHeld()
    : before_(new sigset_t, [](sigset_t* before) {
        pthread_sigmask(SIG_SETMASK, before, nullptr);
        delete before;
      }) {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : ending_signals) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, static_cast<sigset_t*>(before_.get()));
}

SignalCleanup::SignalCleanup(std::string path, std::string message) {
  auto* cleanup = new Cleanup{std::move(path), std::move(message), newest_cleanup};
  is_due_ = &cleanup->is_due;
  while (!newest_cleanup.compare_exchange_weak(cleanup->older, cleanup)) {
  }
  for (const int signal : ending_signals) {
    struct sigaction old{};
    if (sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
      std::signal(signal, clean_up_and_end);
  }
}

const std::atomic<bool>& catch_first_interrupt() {
  static std::atomic<bool> was_interrupted = false;
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { was_interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return was_interrupted;
}

void survive_failed_writes() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, SIG_IGN) != SIG_IGN) newly_ignored.push_back(signal);
  }
}

const std::vector<int>& signals_survived() { return newly_ignored; }

void leave_ending_to_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);
}

void raise_signal(int signal) { std::raise(signal); }

}  // namespace clprec::os
