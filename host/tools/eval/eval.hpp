// `clprec eval`: one call, on each device or with a given result.
#pragma once

#include "host/model/evaluation.hpp"
#include "host/runner/run_config.hpp"

namespace clprec {

struct EvalConfig {
  std::string function{};
  /// Commas join the lanes of a vector.
  std::vector<std::string> arguments{};
  const Format* type = &binary32;
  Mode mode = Mode::standard;

  DeviceSelection devices{};
  std::optional<ImplName> impl{};
  BuildOptions build{};
  /// How many work-items make the call.
  std::size_t launch_size = 256;

  /// A value to judge in place of any device's, and what is known of the device that gave it.
  std::optional<std::string> result{};
  bool may_flush = false;
  Rounding rounding = Rounding::nearest_even;
  bool is_embedded = false;
  int opencl = latest_opencl;

  /// A disputed result fails too.
  bool strict = false;
};

/// Throws InputError.
Evaluation evaluate_call(const EvalConfig& config);

}  // namespace clprec
