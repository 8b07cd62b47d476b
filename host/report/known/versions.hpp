// Which cases, and which programs of `fuzz`, a file of known failures covers. A file cannot have
// listed the failures of a check that clprec gained later.
#pragma once

#include <span>

#include "host/model/result.hpp"
#include "host/report/known/known_file.hpp"

namespace clprec {

/// The versions that the file covers on this device.
KnownVersions versions_for(const KnownFile& file, const DeviceInfo& device);

/// Whether the run, in any of its shards, has a case that the first form of the file covers.
bool selects_older_cases(const Run& run);

/// Raises the versions of `home`, if the device ran enough to have met the newer failures.
void raise_versions(const KnownFile& file, const Run& run, const DeviceResult& device,
                    KnownVersions& home);

/// The versions of a new file that is written from these runs.
KnownVersions versions_of(std::span<const Run> runs);

/// The KnownTerms::generator of the run's program with this number.
std::uint64_t generator_of(std::uint64_t program, const Run& run);

}  // namespace clprec
