// The options of a run, checked.
#pragma once

#include "host/cli/command.hpp"
#include "host/model/job.hpp"
#include "host/model/result.hpp"

namespace clprec {

struct Options {
  /// To show before the run.
  std::vector<std::string> notes;
  /// Those of this shard.
  std::vector<Job> jobs;
  SweepSettings settings;
  /// What the run's JSON says of its options. It has no device yet.
  Run run;
  std::optional<UserCode> user_code;
  /// Also probe each device, as `clprec profile` does.
  bool profiles = false;
};

Flags run_flags();

/// Throws InputError.
Options run_options(const Words& words);

}  // namespace clprec
