// `clprec soak`, on the selected devices.
#pragma once

#include "host/runner/select_devices.hpp"
#include "host/tools/soak/soak.hpp"

namespace clprec {

/// Throws InputError.
Soak soak_devices(const DeviceSelection& selection, const SoakOptions& options);

}  // namespace clprec
