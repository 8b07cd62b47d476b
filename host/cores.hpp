#pragma once

#include <sched.h>

#include <algorithm>
#include <thread>

namespace clprec {

/// The cores that this process may use.
inline unsigned available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace clprec
