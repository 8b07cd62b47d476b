// Measures how a device's arithmetic behaves, with the calls of probes.hpp.
#pragma once

#include <future>

#include "host/model/profiles.hpp"
#include "host/runner/driver_pool.hpp"

namespace clprec {

Profile device_profile(const Target& target);

/// With `may_overlap` and cores to spare, a separate worker starts on the profile at once.
/// Otherwise, or if that worker has trouble, the target's worker makes it when the result is asked
/// for.
std::future<Profile> start_profile(const Target& target, bool may_overlap);

}  // namespace clprec
