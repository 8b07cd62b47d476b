// The programs of a trace: their sources, their options and their names.
#pragma once

#include "host/recording/trace_file.hpp"
#include "host/support/temporary_folder.hpp"
#include "host/workload/workload.hpp"

namespace clprec {

/// Adds a trace's programs to `workload`. The files that they include are written into `files`.
/// `command` has the words that started the recorded program, if they are known. Throws InputError.
void add_programs(const TraceFile& trace, const std::vector<std::string>& command,
                  const TemporaryFolder& files, Workload& workload);

}  // namespace clprec
