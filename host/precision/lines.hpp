// --lines: which lines make the error, and how.
#pragma once

#include "host/precision/findings.hpp"
#include "host/precision/study.hpp"

namespace clprec {

/// Returns the lines by falling share of the error, which is what mending each one gains. If any
/// output `misses` the tolerance, only such outputs count. Adds the text of their files to
/// `sources`, and a clause to `unchecked` if the ranking is cut short. Throws WorkerLost.
std::vector<LineFinding> rank_lines(const Study& study, const std::vector<bool>& misses,
                                    const StudyProgress& progress,
                                    std::map<std::string, std::string>& sources,
                                    std::vector<std::string>& unchecked);

}  // namespace clprec
