#pragma once

#include "host/trace/step.hpp"

namespace clprec::interposer {

/// Adds, under its absolute path, each file that `source` may include when it is built with
/// `options`. A file may be gone by the time that the trace is analysed.
void add_included_files(std::string_view source, const std::string& options,
                        std::vector<NamedText>& files);

}  // namespace clprec::interposer
