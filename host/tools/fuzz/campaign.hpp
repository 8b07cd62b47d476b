// The random programs of one device.
#pragma once

#include <functional>

#include "host/runner/driver_pool.hpp"
#include "host/tools/fuzz/fuzz.hpp"

namespace clprec {

struct CampaignHooks {
  std::function<bool()> is_interrupted;
  /// Told the share that is done, and the counts so far in words. One thread calls it at a time.
  std::function<void(double share, const std::string& text)> progress;
};

DeviceResult run_campaign(const Target& target, const FuzzConfig& config, unsigned workers,
                          const CampaignHooks& hooks);

}  // namespace clprec
