// `clprec analyze`: replays a whole program, and says where its results go wrong.
#pragma once

#include "host/recording/record.hpp"
#include "host/runner/select_devices.hpp"
#include "host/tools/analyze/analysis.hpp"

namespace clprec {

struct AnalyzeConfig {
  /// The trace file to analyse. Empty if `record` names a program to run instead.
  std::string trace{};
  /// If this names no trace file, a temporary one is used.
  RecordConfig record{};
  DeviceSelection devices{};
  PrecisionQuestions questions{};
  /// The user vouches that no data from the host is computed from results.
  bool has_independent_inputs = false;
  bool has_exact_arguments = false;
  /// Where to save a launch that differs. By default, a folder named after the trace and the
  /// launch.
  std::optional<std::string> save_directory{};
};

/// Throws InputError.
Analysis analyze(const AnalyzeConfig& config);

}  // namespace clprec
