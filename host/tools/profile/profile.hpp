// `clprec profile`: how the selected devices and the host round, fuse and flush.
#pragma once

#include "host/model/profiles.hpp"
#include "host/runner/select_devices.hpp"

namespace clprec {

/// The devices come first, then the host. Throws InputError.
Profiles profile_devices(const DeviceSelection& selection);

/// The host as clprec was compiled for it and, where there is one, its x87 unit.
std::vector<Profile> host_profiles();

}  // namespace clprec
