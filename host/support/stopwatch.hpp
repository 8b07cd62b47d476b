#pragma once

#include <chrono>
#include <cmath>

namespace clprec {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Rounds a time in seconds to whole microseconds, since further digits are noise.
inline double to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

}  // namespace clprec
