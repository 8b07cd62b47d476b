// The programs of a trace: their sources, their options and their names.
#pragma once

#include "host/support/temporary_folder.hpp"
#include "host/workload/workload.hpp"

namespace clprec {

/// Adds a trace's programs to `workload`. The files that they include are written into `files`,
/// each under the path that it had. Throws InputError.
void add_programs(const std::vector<step::Program>& programs, const TemporaryFolder& files,
                  Workload& workload);

}  // namespace clprec
