#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "host/os/system.hpp"
#include "reference/numbers/big.hpp"

namespace clprec {

using os::available_cores;

/// Cuts the range from 0 to `count` into parts of at least `least` items, apart from the last, and
/// calls body(begin, end) for each, on all cores.
template <class Body>
void in_parallel(std::size_t count, std::size_t least, Body body) {
  const std::size_t cores = available_cores();
  const std::size_t part = std::max(least, count / (8 * cores));
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t begin = 0; (begin = next.fetch_add(part)) < count;)
      body(begin, std::min(begin + part, count));
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(cores, count / part)) {
    helpers.push_back(std::async(std::launch::async, [&work] {
      reset_floating_point_environment();
      work();
      release_thread_caches();
    }));
  }
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace clprec
