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

  /// A result to judge instead of running on a device. The next four fields describe the device
  /// that gave it.
  std::optional<std::string> result{};
  bool may_flush = false;
  Rounding rounding = Rounding::nearest_even;
  bool is_embedded = false;
  int opencl = latest_opencl;

  /// Whether a result fails if it breaks a rule whose reading is disputed.
  bool strict = false;
};

/// Throws InputError.
Evaluation evaluate_call(const EvalConfig& config);

}  // namespace clprec
