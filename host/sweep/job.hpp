// A unit of work for a device: one function in one type, at several widths.
#pragma once

#include <string>

#include "reference/inputs/input_set.hpp"

namespace clprec {

inline constexpr std::array<int, 6> all_widths{1, 2, 3, 4, 8, 16};

struct Job {
  const Function* function = nullptr;
  const Format* format = nullptr;
  std::vector<int> widths;
  /// For `eval`: the one call to make in place of a sweep, lane by lane.
  std::vector<ArgumentBits> lanes{};

  std::string name() const { return std::string(function->name) + " " + std::string(format->name); }
};

struct SweepSettings {
  Effort effort = Effort::standard;
  std::uint64_t seed = 0;
  bool use_screen = true;
};

}  // namespace clprec
