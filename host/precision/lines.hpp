// --lines: which lines make the error, and how.
#pragma once

#include "host/precision/findings.hpp"
#include "host/precision/study.hpp"

namespace clprec {

/// Told what is being done, before each run.
using StudyProgress = std::function<void(const std::string& activity)>;

/// The gravest first, without their texts. Adds to `unchecked` if the ranking is cut short. Throws
/// WorkerLost.
std::vector<LineFinding> rank_lines(const Study& study, const StudyProgress& progress,
                                    std::vector<std::string>& unchecked);

}  // namespace clprec
