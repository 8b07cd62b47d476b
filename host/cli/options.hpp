// The command line, parsed and checked.
#pragma once

#include <optional>

#include "host/sweep/job.hpp"

namespace clprec {

struct DeviceSelection {
  std::vector<std::string> icds;
  std::string platform = "all";
  std::string device = "all";
};

struct EvalOptions {
  /// The call to make.
  Job job;
  /// With --result: its lanes, and the traits of the device that it came from.
  std::optional<std::vector<OutputBits>> given;
  Traits traits;
  /// Says which numbers were rounded to fit the type.
  std::vector<std::string> notes;
};

struct Options {
  enum class Command : std::uint8_t { run, list, eval, profile };

  Command command = Command::run;
  DeviceSelection devices;
  double timeout = 120;
  std::optional<std::string> json;
  std::optional<std::string> reproducers;
  bool verbose = false;
  std::string input_source = "generated";
  /// To show before a run.
  std::vector<std::string> notes;
  std::vector<Job> jobs;
  SweepSettings settings;
  EvalOptions eval;
};

/// Empty if the help or version was asked for, and printed. Throws InputError.
std::optional<Options> parse_options(std::vector<std::string> arguments);

}  // namespace clprec
