// `clprec report`.
#pragma once

#include "host/runner/run_config.hpp"

namespace clprec {

struct ReportConfig {
  std::vector<std::string> runs{};
  /// Only these cases are shown. Unlike in a run, no mode means every mode.
  CaseSelection cases{};
  bool strict = false;
  /// Replaces the comparisons that the runs were saved with.
  std::optional<std::string> baseline{};
  DiffOptions diff{};
  /// Each of several runs gets a folder in it: run1, run2 and so on.
  std::optional<std::string> reproducer_directory{};
  /// The user's function, which a saved run names but does not hold.
  std::optional<ImplName> impl{};
};

/// Throws InputError.
std::vector<Run> runs_to_report(const ReportConfig& config);

/// Returns how many it wrote. Throws InputError.
std::size_t write_saved_reproducers(const ReportConfig& config, const std::vector<Run>& runs);

}  // namespace clprec
