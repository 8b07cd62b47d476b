// Putting a run together from its parts.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// Adds the results and incidents of `added`. A new result for a case replaces the old one.
void absorb(DeviceResult& device, DeviceResult added);

/// Puts the cases in the catalogue's order, sets `run.screen`, and finds the faults.
void finish_run(Run& run);

/// Why `part` and `other` cannot be parts of one run, such as "--seed is 1, not 0", where 1 is the
/// seed of `part`. Empty if they can be. Their shards and their devices' ids may differ.
std::string mismatch(const Run& part, const Run& other);

/// Throws an InputError that names each missing or repeated shard.
Run merge_shards(std::vector<Run> parts);

}  // namespace clprec
