// `clprec list`: the selected platforms and devices.
#pragma once

#include "host/model/listing.hpp"
#include "host/runner/select_devices.hpp"

namespace clprec {

/// Throws InputError.
Listing list_devices(const DeviceSelection& selection);

/// Incomplete if a driver failed, or there is no device.
ExitStatus exit_status(const Listing& listing);

}  // namespace clprec
