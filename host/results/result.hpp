// What a run found. docs/json.md describes each field.
#pragma once

#include <map>

#include "host/drivers/inventory.hpp"

namespace clprec {

inline constexpr int format_version = 1;

enum class Status : std::uint8_t { pass, fail, measured, skip, error };
inline constexpr std::array<std::string_view, 5> status_names{"pass", "fail", "measured", "skip",
                                                              "error"};
constexpr std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

/// Starts the reason of a case whose program did not build.
inline constexpr std::string_view build_failure = "build failure: ";

/// A call and its outputs as text. Several outputs are joined by commas.
struct CallText {
  std::vector<std::string> args;
  std::string got;
  std::string rounded;
};

/// One result, judged by MPFR.
struct Witness {
  CallText hex;
  CallText decimal;
  std::optional<double> ulp;
  Status status = Status::pass;
  std::string rule;
  std::uint64_t index = 0;
  int lane = 0;
  /// Each argument's whole vector.
  std::vector<std::string> vector;
  /// Work-items in the launch.
  std::uint64_t launch_size = 0;
  std::string build_options;
  /// For a violation, the command that makes this call again.
  std::string replay;
};

struct HistogramBin {
  /// Empty for the last bin.
  std::optional<double> up_to;
  std::uint64_t count = 0;
};

/// The only part of a result that varies between two runs on a deterministic device.
struct Cost {
  double sweep_seconds = 0;
  double device_seconds = 0;
  std::uint64_t mpfr_judgements = 0;
  std::uint64_t audited = 0;
  std::optional<double> kernel_ns;
  std::optional<double> kernel_seconds;
};

/// What the search for the worst case did, at one width.
struct Searched {
  std::uint64_t evaluations = 0;
  double seconds = 0;
  /// The largest error of the search, and that of the sweep before it.
  std::optional<double> max_ulp;
  std::optional<double> sweep_max_ulp;
};

/// How the built-in did where the user's function was judged.
struct BuiltIn {
  Status status = Status::pass;
  std::optional<double> max_ulp;
  std::optional<double> kernel_ns;
};

/// How often a call on literals and the same call at run time differ, though both are legal.
struct Folding {
  std::uint64_t differences = 0;
  /// The first such call.
  std::vector<std::string> args;
  std::string folded;
  std::string run_time;
};

struct CaseResult {
  std::string function;
  std::string type;
  int width = 1;
  std::string mode = "default";
  Status status = Status::pass;
  std::string reason;
  std::string bound;
  std::optional<double> bound_ulp;
  std::uint64_t inputs = 0;
  bool exhaustive = false;
  std::uint64_t violations = 0;
  std::optional<double> max_ulp;
  std::optional<Witness> worst;
  /// Violations, the gravest first. For `eval`, every lane in order.
  std::vector<Witness> witnesses;
  std::vector<Witness> warnings;
  /// How often each rule was met with, by its name.
  std::map<std::string, std::uint64_t> findings;
  std::vector<HistogramBin> histogram;
  std::string digest;
  Cost cost;
  /// With --impl: its FILE:NAME.
  std::string impl;
  std::optional<BuiltIn> builtin;
  /// Where either is legal: "fused", or "rounded twice" if any result was.
  std::optional<std::string> contraction;
  std::optional<Folding> folding;
  /// device, host or off.
  std::string screen = "off";
  /// Why the screen on the device was wanted and not used.
  std::string screen_note;
  std::optional<Searched> search;
};

struct DeviceResult {
  DeviceInfo device;
  std::vector<CaseResult> results;
  /// Crashes and hangs that no case repeated when it ran alone.
  std::vector<std::string> incidents;
  /// The options that select this device alone. Not saved: they hold for one machine.
  std::string selector{};
};

/// A driver or platform that gave no device.
struct Absence {
  std::string source;
  std::string reason;
  /// It makes the run incomplete.
  bool is_error = false;
};

struct Run {
  std::string effort;
  std::uint64_t seed = 0;
  std::string screen;
  std::string input_source = "generated";
  double seconds = 0;
  std::vector<DeviceResult> devices;
  std::vector<Absence> absences;
};

enum class ExitStatus : int { good = 0, violation = 1, bad_usage = 2, incomplete = 3 };

ExitStatus exit_status(const Run& run);

}  // namespace clprec
