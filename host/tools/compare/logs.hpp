// `clprec compare --numbers`: two program logs, whose numbers may differ within a tolerance.
#pragma once

#include "host/tools/compare/comparison.hpp"

namespace clprec {

/// A path may end in :csv or :decimal-comma. `type` is the format of --type, or null for double.
/// With `patterns`, only the lines that fit one are compared. Throws InputError.
ArrayComparison compare_logs(const std::array<std::string, 2>& paths, const Format* type,
                             CompareTolerance allowance,
                             const std::vector<std::string>& patterns = {});

}  // namespace clprec
