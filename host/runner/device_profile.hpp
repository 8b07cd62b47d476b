// Measures how a device's arithmetic behaves, with the calls of probes.hpp.
#pragma once

#include "host/model/profiles.hpp"
#include "host/runner/driver_pool.hpp"

namespace clprec {

Profile device_profile(const Target& target);

}  // namespace clprec
