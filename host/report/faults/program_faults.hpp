// The findings of `clprec fuzz` as faults, so that every output lists them.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// In the order of the findings. Throws InputError for a finding of a damaged file.
std::vector<Fault> program_faults(const DeviceResult& device);

}  // namespace clprec
