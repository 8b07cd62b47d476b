// Declarations of built-ins that a driver has, but that Clang does not declare by itself.
#pragma once

#include "host/source/preprocess.hpp"

namespace clprec {

/// Clang declares only the built-ins of the standard and of some extensions. Its header opencl-c.h
/// has those of the vendors too, but takes too long to parse whole. This returns the header's
/// declarations of the functions that `text` calls and Clang lacks. Throws ClangFailure.
std::string missing_declarations(const UserSource& source, const std::string& prelude,
                                 const std::string& text);

}  // namespace clprec
