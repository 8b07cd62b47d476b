// What this process does about signals. The "ending signals" are those by which a user, a terminal
// or a job scheduler ends a process: SIGINT, SIGTERM, SIGHUP and SIGQUIT.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace clprec::os {

/// Delays the ending signals in this thread, for as long as the object lives.
class EndingSignalsHeld {
 public:
  EndingSignalsHeld();

 private:
  /// The earlier mask, which its deleter restores.
  std::shared_ptr<void> before_;
};

/// If an ending signal ends the process while this object lives, the file or folder `path` is
/// removed, and `message` goes to standard error. Either may be empty. A signal that is ignored,
/// or that other code handles, is left so.
class SignalCleanup {
 public:
  explicit SignalCleanup(std::string path, std::string message = "");
  SignalCleanup(const SignalCleanup&) = delete;
  SignalCleanup& operator=(const SignalCleanup&) = delete;
  ~SignalCleanup() { *is_due_ = false; }

 private:
  std::atomic<bool>* is_due_;
};

/// Makes the first SIGINT or SIGTERM only set the returned flag. A second one ends the process.
const std::atomic<bool>& catch_first_interrupt();
/// Makes a closed pipe, or a limit on file size, fail one write and not end the process.
void survive_failed_writes();
/// The signals that it has made this process ignore, and that were not ignored from the start.
const std::vector<int>& signals_survived();
/// Makes this process ignore Ctrl-C, and be killed when the thread that started it ends.
void leave_ending_to_parent();
void raise_signal(int signal);

}  // namespace clprec::os
