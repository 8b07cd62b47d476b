// A finding of `clprec fuzz` as a standalone C program.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

/// Throws InputError for a finding of a damaged file.
std::string finding_program(const DeviceInfo& device, const ProgramFinding& finding);

}  // namespace clprec
