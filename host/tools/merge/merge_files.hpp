// `clprec merge`.
#pragma once

#include "host/report/diff.hpp"

namespace clprec {

/// Joins the shards in these files, and compares the whole with any baseline. Throws InputError.
Run merge_files(const std::vector<std::string>& paths, const std::optional<std::string>& baseline,
                const DiffOptions& options, bool strict);

}  // namespace clprec
