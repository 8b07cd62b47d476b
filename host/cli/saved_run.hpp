// --replay.
#pragma once

#include "host/cli/options.hpp"

namespace clprec {

/// Replaces the jobs by the witnesses and worst cases that the file holds for them, from all its
/// devices. Throws InputError.
void use_saved_run(const std::string& path, bool has_impl, Options& options);

}  // namespace clprec
