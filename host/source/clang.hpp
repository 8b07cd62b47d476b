// Runs the `clang` program. It is never loaded into a process of clprec, since each driver brings
// an LLVM of its own.
#pragma once

#include <string>
#include <vector>

#include "reference/numbers/text.hpp"

namespace clprec {

/// Clang is missing, or could not read a source.
class ClangFailure : public InputError {
 public:
  using InputError::InputError;
};

struct ClangOutput {
  bool succeeded = false;
  std::string out;
  std::string messages;
};

/// Runs Clang on `input`, as OpenCL C. With `drops_indents`, the lines of its output lose their
/// leading blanks. Throws ClangFailure.
ClangOutput run_clang(std::vector<std::string> arguments, std::string_view input,
                      bool drops_indents);

}  // namespace clprec
