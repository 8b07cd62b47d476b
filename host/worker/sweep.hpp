// Runs one job on an open device and judges it.
#pragma once

#include <functional>

#include "host/model/result.hpp"
#include "host/model/sweep_settings.hpp"
#include "host/worker/launcher.hpp"
#include "host/worker/verdict_cache.hpp"

namespace clprec {

/// Told the share of the job that is done, or -1 for no change. Called often, from any thread.
using ProgressSink = std::function<void(double)>;

/// What a sweep, or one of its threads, found at each width.
struct SweepTotals {
  explicit SweepTotals(std::size_t slots)
      : verdicts{std::vector<Tally>(slots)}, device_seconds(slots), kernel_seconds(slots) {}

  Verdicts verdicts;
  std::vector<double> device_seconds;
  std::vector<double> kernel_seconds;
  bool is_from_cache = false;
  /// How many inputs the device settled by its curves.
  std::uint64_t by_curves = 0;
};

/// Throws AuditError and DriverFailure.
SweepTotals sweep_on_host(Launcher& launcher, const Job& job, const InputSet& inputs,
                          const SweepSettings& settings, const ProgressSink& progress);

}  // namespace clprec
