// Oclgrind's check for data races, where it is installed.
#pragma once

#include "host/tools/kernel/user_kernel.hpp"

namespace clprec {

struct RaceCheck {
  /// What was done, or why nothing was.
  std::string remark;
  /// The first of each that it found, or empty.
  std::string race{};
  std::string bad_access{};
};

/// No other thread may be running, since it sets the environment.
RaceCheck check_for_races(const UserKernel& kernel, const Sizes& local);

}  // namespace clprec
