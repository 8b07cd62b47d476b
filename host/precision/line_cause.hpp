// How a line makes its error: by cancellation, a long sum, a built-in and so on.
#pragma once

#include "host/precision/findings.hpp"
#include "host/precision/line_trials.hpp"

namespace clprec {

/// Whether the line can magnify the errors of its operands: it has a sum that cancels, a choice, or
/// a built-in that is not well conditioned. Throws WorkerLost.
bool can_magnify(const LineTrials& trials, const SiteTest& is_own);

/// Sets the finding's `how` and `detail`. `is_own` picks the line's sites, and `alone` has the
/// errors when only they round. Throws WorkerLost.
void explain_line(const LineTrials& trials, const SiteTest& is_own, const OutputErrors& alone,
                  LineFinding& finding);

}  // namespace clprec
