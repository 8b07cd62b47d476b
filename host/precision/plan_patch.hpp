// Writes a recommended change of types as a patch of the user's files.
#pragma once

#include "host/precision/findings.hpp"

namespace clprec {

/// Sets the `patch` and `host_changes` of `findings`, whose recommendation is `measured`, and tells
/// of them in its conclusion and notes.
void add_patch(const PrecisionModel& model, const TypePlan& measured, PrecisionFindings& findings);

}  // namespace clprec
