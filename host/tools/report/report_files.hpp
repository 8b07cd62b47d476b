// `clprec report`.
#pragma once

#include "host/report/diff.hpp"

namespace clprec {

/// Loads the runs. A baseline replaces the comparisons that they were saved with. Throws
/// InputError.
std::vector<Run> runs_to_report(const std::vector<std::string>& paths,
                                const std::optional<std::string>& baseline,
                                const DiffOptions& options);

}  // namespace clprec
