// Every driver, each in a worker of its own, and the platforms they offer.
#pragma once

#include <deque>
#include <set>
#include <span>

#include "host/drivers/icd.hpp"
#include "host/results/listing.hpp"
#include "host/worker/worker.hpp"

namespace clprec {

/// A device, and how to reach it.
struct Target {
  DeviceInfo info;
  Worker* worker = nullptr;
  /// Within the worker's driver.
  std::size_t platform = 0;
  std::size_t device = 0;
  /// The driver that was loaded: past any links, and as it was named.
  std::string library{};
  std::string library_as_named{};
};

class Fleet {
 public:
  Fleet(const std::vector<Icd>& icds, double timeout);

  const Listing& listing() const { return listing_; }
  /// In the order of the listing.
  const std::vector<Target>& targets() const { return targets_; }
  /// Ends the workers that none of `wanted` needs.
  void keep_only(std::span<const Target> wanted);

 private:
  void add(const Icd& icd, Worker& worker);

  std::deque<Worker> workers_;
  std::set<std::string> libraries_;
  Listing listing_;
  std::vector<Target> targets_;
};

}  // namespace clprec
