// A unit of work for a device: one function in one type, at several widths.
#pragma once

#include <string>

#include "reference/inputs/input_set.hpp"

namespace clprec {

inline constexpr std::array<int, 6> all_widths{1, 2, 3, 4, 8, 16};

/// A function of the user's, to stand in for a built-in.
struct UserCode {
  std::string path;
  std::string name;
  std::string source;
};

struct Job {
  const Function* function = nullptr;
  const Format* format = nullptr;
  std::vector<int> widths;
  /// For `eval`: the one call to make in place of a sweep, lane by lane.
  std::vector<ArgumentBits> lanes{};
  /// For `eval`: how many work-items make that call.
  std::size_t launch_size = 256;
  Mode mode = Mode::standard;
  std::optional<UserCode> user_code{};

  std::string name() const {
    const std::string suffix = mode == Mode::standard ? "" : " " + std::string(text_of(mode).name);
    return std::string(function->name) + " " + std::string(format->name) + suffix;
  }
};

struct SweepSettings {
  Effort effort = Effort::standard;
  std::uint64_t seed = 0;
  bool use_screen = true;
  /// Also time each kernel.
  bool timed = false;
  /// The text of --inputs, or the words of --range. Either replaces the generated inputs.
  std::string input_lines{};
  std::vector<std::string> ranges{};

  bool generates_inputs() const { return input_lines.empty() && ranges.empty(); }

  InputSet inputs_for(const Job& job) const {
    const Function& function = *job.function;
    const Format& format = *job.format;
    if (generates_inputs()) return {function, format, effort, seed};
    if (ranges.empty())
      return {function, format, parse_inputs(function, format, input_lines).calls};
    return {function, format, effort, seed, parse_ranges(function, format, ranges)};
  }
};

}  // namespace clprec
