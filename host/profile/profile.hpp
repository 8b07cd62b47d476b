// Makes the probes on a device, and on the host.
#pragma once

#include "host/results/profiles.hpp"
#include "host/worker/fleet.hpp"

namespace clprec {

Profile device_profile(const Target& target);

/// The host's usual arithmetic, and on x86 that of the x87 too.
std::vector<Profile> host_profiles();

}  // namespace clprec
