// Lets a child get each signal that is meant for it exactly once.
#pragma once

#include <csignal>
#include <map>

#include "host/os/file.hpp"

namespace clprec::os {

/// While it lives, a signal that is sent to this process alone goes on to the child. One that is
/// sent to the whole process group, as by Ctrl-C, has reached the child already. If this process is
/// killed, so is the child. Only one may live at a time.
///
/// A signal does not say to whom it was sent. So a witness, which is another process of the group,
/// is asked whether it got the signal too.
class SignalForwarder {
 public:
  explicit SignalForwarder(int child);
  SignalForwarder(const SignalForwarder&) = delete;
  SignalForwarder& operator=(const SignalForwarder&) = delete;
  ~SignalForwarder();

  /// The last SIGTERM or SIGHUP that this process got, or 0.
  static int stop_signal();

 private:
  File to_witness_;
  int witness_ = -1;
  std::map<int, struct sigaction> before_;
};

}  // namespace clprec::os
