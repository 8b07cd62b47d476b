// A unit of work for a device: one function in one type, at several widths.
#pragma once

#include <string>

#include "host/model/case_key.hpp"
#include "host/model/inventory.hpp"
#include "reference/inputs/input_set.hpp"

namespace clprec {

/// A function of the user's, to stand in for a built-in.
struct UserCode {
  std::string path;
  std::string name;
  std::string source;
};

/// In inputs. Where the host judges, a GPU gains nothing from more.
inline constexpr std::size_t largest_launch = 1 << 20;
inline constexpr std::size_t largest_device_launch = 1 << 26;

/// Whether this many work-items may each make a call at `width`.
constexpr bool is_launch_size(std::size_t work_items, std::size_t width) {
  return work_items != 0 && work_items <= largest_device_launch / width;
}

enum class ScreenChoice : std::uint8_t { automatic, host, device, off };

/// One launch, in which a whole vector is repeated.
struct Replay {
  std::vector<ArgumentBits> lanes;
  std::size_t launch_size = 0;
  int width = 1;
  /// As in a witness.
  std::vector<std::string> vector{};
};

struct Job {
  const Function* function = nullptr;
  const Format* format = nullptr;
  std::vector<int> widths;
  /// For `eval` and `profile`: calls to make in place of a sweep, and to report lane by lane.
  std::vector<ArgumentBits> lanes{};
  /// How often each of them is made.
  std::size_t launch_size = 256;
  Mode mode = Mode::standard;
  std::optional<UserCode> user_code{};
  /// For --replay: launches to make in place of a sweep, at the one width.
  std::vector<Replay> replays{};
  /// From --baseline: launches to make after the sweep.
  std::vector<Replay> known_failures{};
  /// In mode `folded`, the arguments that go into the source. The worker chooses them.
  std::vector<ArgumentBits> literals{};
  /// Why it cannot run on any device. Empty if it can.
  std::string obstacle{};
  /// It crashed, hung or failed before, which the screen on the device may have caused.
  bool is_retry = false;

  std::string name() const {
    const std::string suffix = mode == Mode::standard ? "" : " " + std::string(text_of(mode).name);
    return function->name + " " + std::string(format->name) + suffix;
  }

  CaseKey key(int width) const {
    return {function->name, std::string(format->name), width, std::string(text_of(mode).name)};
  }

  const Format& operand_format() const { return function->operand_format(*format); }
  const Format& result_format() const { return function->result_format(*format); }

  /// Whether the device must support this type.
  bool needs(const Format& type) const {
    return &type == format || (&type == function->result && !function->spelling.half_in_memory);
  }

  bool needs_64_bit_integers() const {
    const auto wide = [](Kind kind) { return kind == Kind::int64 || kind == Kind::uint64; };
    return wide(function->arguments[0]) || wide(function->outputs[0].kind);
  }

  /// What the device claims of the types at work here.
  Traits traits_on(const DeviceInfo& device) const {
    Traits traits = device.traits(needs(result_format()) ? result_format() : *format, mode);
    traits.operand_subnormals = device.traits(operand_format()).subnormals;
    return traits;
  }
};

struct SweepSettings {
  Effort effort = Effort::standard;
  std::uint64_t seed = 0;
  ScreenChoice screen = ScreenChoice::automatic;
  /// For each job. Empty for a fixed number of rounds at effort `exhaustive`.
  std::optional<double> search_seconds{};
  /// Also time each kernel.
  bool timed = false;
  /// The most processes that may use one device at once. Zero leaves it to the supervisor.
  unsigned workers = 1;
  /// The text of --inputs, or the words of --range. Either replaces the generated inputs.
  std::string input_lines{};
  std::vector<std::string> ranges{};

  bool uses_screen() const { return screen != ScreenChoice::off; }
  /// Left to itself, only a long sweep or a search on a GPU is screened there.
  bool may_screen_on(const DeviceInfo& device) const {
    const bool may_be_long = effort == Effort::exhaustive || search_seconds > 0.0;
    return screen == ScreenChoice::device ||
           (screen == ScreenChoice::automatic && device.kind != "cpu" && may_be_long);
  }
  /// A long sweep is worth a kernel of its own.
  bool shares_kernels() const { return effort != Effort::exhaustive; }
  bool generates_inputs() const { return input_lines.empty() && ranges.empty(); }

  InputSet inputs_for(const Job& job) const {
    const Function& function = *job.function;
    const Format& format = *job.format;
    if (generates_inputs()) return {function, format, effort, seed};
    if (ranges.empty())
      return {function, format, parse_inputs(function, format, input_lines).calls,
              function.spelling.scalars != 0};
    return {function, format, effort, seed, parse_ranges(function, format, ranges)};
  }
};

}  // namespace clprec
