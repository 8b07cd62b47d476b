// Runs random programs on one device, and collects the findings.
#pragma once

#include <functional>

#include "host/runner/driver_pool.hpp"
#include "host/tools/fuzz/fuzz.hpp"

namespace clprec {

struct CampaignHooks {
  std::function<bool()> is_interrupted;
  /// Called with the fraction that is done, and the counts so far as text. Calls never overlap.
  std::function<void(double share, const std::string& text)> progress;
};

DeviceResult run_campaign(const Target& target, const FuzzConfig& config, unsigned workers,
                          const CampaignHooks& hooks);

}  // namespace clprec
