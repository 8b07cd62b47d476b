// `clprec diff`.
#pragma once

#include "host/report/diff.hpp"

namespace clprec {

/// The run of `new_path`, with its `diff` from the run of `old_path`. Throws InputError.
Run diff_files(const std::string& old_path, const std::string& new_path, const DiffOptions& options,
               bool strict);

}  // namespace clprec
