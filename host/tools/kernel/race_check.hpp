// Oclgrind's check for data races, where it is installed.
#pragma once

#include "host/tools/kernel/user_kernel.hpp"

namespace clprec {

struct RaceCheck {
  /// What was done, or why nothing was.
  std::string remark;
  /// Oclgrind's first report of a race, and of an access out of bounds. Empty if it has none.
  std::string race{};
  std::string bad_access{};
  /// `race` is between a read and a write, not between two writes.
  bool is_read_write = false;
};

/// No other thread may be running, since it sets the environment.
RaceCheck check_for_races(const UserKernel& kernel, const Sizes& local);

}  // namespace clprec
