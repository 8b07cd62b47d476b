// Ways to see a failure again: a clprec command, and a C program for a vendor's bug tracker.
#pragma once

#include "host/model/job.hpp"
#include "host/model/result.hpp"

namespace clprec {

/// The `clprec eval` command for a witness, without a choice of device.
std::string replay_command(const CaseResult& result, const Witness& witness);
/// The command that runs the case again.
std::string rerun_command(const CaseResult& result);

/// One program for each fault that fails the run, and one for each other device, function, type,
/// mode and broken rule. Returns how many. Throws InputError.
std::size_t write_reproducers(const std::string& directory, const Run& run,
                              const std::optional<UserCode>& user_code);

}  // namespace clprec
