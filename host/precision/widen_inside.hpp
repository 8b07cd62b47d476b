// Makes kernels compute in double, while all that the host sees keeps its type.
#pragma once

#include "host/source/syntax.hpp"

namespace clprec {

/// The program's preprocessed text, in which the arithmetic and the variables of these kernels are
/// double. Throws ClangFailure.
std::string widened_inside(const SyntaxTree& tree, const std::set<std::string>& kernels);

}  // namespace clprec
