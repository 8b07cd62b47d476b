// What a run shares with the commands that read saved runs.
#pragma once

#include "host/cli/command.hpp"
#include "host/report/diff.hpp"

namespace clprec {

/// --baseline, and the flags that go with it.
Flags baseline_flags();
/// Throws InputError.
DiffOptions diff_options(const Words& words);

/// The summary, the exit status and every document of a run.
Outcome outcome_of(Run run, const Words& words);

}  // namespace clprec
