// --known: sets a run against a file of known failures.
#pragma once

#include "host/model/result.hpp"
#include "host/report/known/known_file.hpp"

namespace clprec {

/// Gives each run its `diff`. A line is fixed only if it fails in none of the runs. Throws
/// InputError.
void compare_with_known(const KnownFile& file, const std::string& path, bool fail_on_fixed,
                        std::span<Run> runs);

}  // namespace clprec
