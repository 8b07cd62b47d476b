// Runs the search for the worst case on a device.
#pragma once

#include "host/worker/screen/device_judge.hpp"
#include "host/worker/sweep.hpp"

namespace clprec {

/// Whether these settings ask for a search, and it could find more than the sweep did.
bool wants_search(const Rules& rules, const InputSet& inputs, const SweepSettings& settings);

/// Adds what it finds to `results`, one for each width. `on_device` may be null. Throws AuditError.
void search(Launcher& launcher, DeviceJudge* on_device, const InputSet& inputs,
            const SweepSettings& settings, const ProgressSink& progress,
            std::span<CaseResult> results);

}  // namespace clprec
