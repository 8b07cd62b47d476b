// Makes the probes on a device, and on the host.
#pragma once

#include "host/model/profiles.hpp"
#include "host/runner/driver_pool.hpp"

namespace clprec {

Profile device_profile(const Target& target);

/// The host's usual arithmetic, and on x86 that of the x87 too.
std::vector<Profile> host_profiles();

}  // namespace clprec
