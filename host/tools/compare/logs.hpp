// `clprec compare --numbers`: two program logs, whose numbers may differ within a tolerance.
#pragma once

#include "host/tools/compare/comparison.hpp"

namespace clprec {

/// A path may end in :csv or :decimal-comma. `type` is the format of --type, or null for double.
/// Throws InputError.
ArrayComparison compare_logs(const std::array<std::string, 2>& paths, const Format* type,
                             CompareTolerance allowance);

}  // namespace clprec
