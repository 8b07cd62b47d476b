// Putting a run together from its parts.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// Adds the results and incidents of `news`. Of two results for one case, the later counts.
void absorb(DeviceResult& device, DeviceResult added);

/// Puts the cases in the catalogue's order, and notes which screen served.
void finish_run(Run& run);

/// What keeps the two from being parts of one run, such as "--seed is 1, not 0": it describes
/// `part`. Empty if nothing does. Their shards and the devices' ids may differ.
std::string mismatch(const Run& part, const Run& other);

/// Throws an InputError that names each missing or repeated shard.
Run merge_shards(std::vector<Run> parts);

}  // namespace clprec
