// The one way to start a process. A "wait status" says how a process ended, as waitpid gives it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clprec::os {

struct ProcessSetup {
  /// The program's name, and its arguments. A name without a slash is looked for on the PATH.
  std::vector<std::string> words;
  /// For each descriptor of the child, the descriptor of this process that it copies. Standard
  /// descriptors that are not listed are inherited.
  std::map<int, int> descriptors{};
  /// Changes to this process's environment. An empty value removes a variable.
  std::map<std::string, std::string> variables{};
  /// The file to run, if it is not the first word.
  std::string file{};
  /// Undoes `survive_failed_writes` in the child.
  bool dies_of_failed_writes = false;
  /// The child gets a process group of its own. The terminal's signals then do not reach it, and
  /// `Process::kill` ends all that it has started.
  bool leads_group = false;
};

/// A child process, which is killed if it still runs when this object goes.
class Process {
 public:
  /// Throws std::system_error.
  explicit Process(ProcessSetup setup);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill(); }

  /// Both return the wait status.
  int wait();
  int kill();
  /// Whether `wait` would return at once.
  bool has_ended() const;
  /// Waits as `wait` does, and passes on to the child the signals that only this process is sent.
  /// Sets `stop_signal` to the last SIGTERM or SIGHUP that this process got, or to 0.
  int wait_forwarding_signals(int& stop_signal);
  /// Stops the child, or lets it go on.
  void suspend(bool suspends) const;
  /// Zero once the child has been waited for.
  int id() const { return id_; }

 private:
  int id_ = 0;
  int wait_status_ = 0;
  bool leads_group_;
};

/// The signal that ended a process. Empty if it exited.
std::optional<int> ending_signal(int wait_status);
/// The exit status of a process that no signal ended.
int exit_code(int wait_status);
/// Ends this process in the way that another ended, but leaves no core dump.
[[noreturn]] void end_like(int wait_status);

}  // namespace clprec::os
