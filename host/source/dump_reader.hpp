// Reads the JSON of Clang's -ast-dump.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// The top-level declarations, with their types resolved. Offsets count from `start` in Clang's
/// input, and the declarations before it or in Clang's headers have no text. Nodes deeper than
/// `kept_depth` are left out. Throws ClangFailure.
std::vector<SyntaxNode> read_dump(const std::string& json, std::size_t start,
                                  std::size_t kept_depth);

}  // namespace clprec
