#pragma once

#include <functional>

#include "host/os/file.hpp"

namespace clprec::os {

/// A copy of this process that cleans up after it, even if it crashes or gets SIGKILL.
class Guardian {
 public:
  /// The copy calls `last_act` once this object or this process is gone. It shares the descriptors
  /// that are open by now, and no other thread may be running. Throws std::system_error.
  explicit Guardian(const std::function<void()>& last_act);
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  /// Waits until the last act is done.
  ~Guardian();

  /// Names a process group to kill before the last act, or none with 0.
  void watch_group(int group) const;

 private:
  File line_;
  int id_ = 0;
};

}  // namespace clprec::os
