// Carries a change of types into the functions that were not run, so that the whole file compiles.
#pragma once

#include "host/precision/retype.hpp"

namespace clprec {

struct WholeChange {
  Edits edits;
  /// Functions that were not run, but use something whose type changes.
  std::vector<std::string> functions{};
  /// The parameters of the kernels among `functions` that the host must now pass in another type.
  std::vector<std::string> parameters{};
  /// Whether one of `functions` needs a variable in another type than the code that was run does.
  bool has_conflict = false;
};

WholeChange retyped_with_other_users(const Dataflow& own, const Typing& typing);

}  // namespace clprec
