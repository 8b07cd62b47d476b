// Whether a replay can stand for what the program did.
#pragma once

#include "host/precision/study.hpp"
#include "host/tools/analyze/recording.hpp"

namespace clprec {

/// A clause that says why a launch may have had other inputs than those in the trace, without any
/// read that would reveal it. Empty if there is no such launch.
std::string why_inputs_are_unsure(const Recording& recording);

/// The errors of the values that the program itself read, if they are no larger than rounding
/// explains. That confirms a replay whose bits differ, as they may on another device. `replayed`
/// are the replay's errors. Throws WorkerLost.
std::optional<OutputErrors> recorded_errors_if_rounding(const Study& study, OutputErrors replayed);

}  // namespace clprec
