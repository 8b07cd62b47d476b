// `clprec merge`.
#pragma once

#include "host/report/diff.hpp"

namespace clprec {

/// Joins the shards in these files, and compares the whole with any baseline. With `drops_diffs`,
/// the comparisons that the shards were saved with are left out. Throws InputError.
Run merge_files(const std::vector<std::string>& paths, const std::optional<std::string>& baseline,
                const DiffOptions& options, bool strict, bool drops_diffs);

}  // namespace clprec
