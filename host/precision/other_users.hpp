// Carries a change of types into the functions that were not run, so that the whole file compiles.
#pragma once

#include "host/precision/retype.hpp"

namespace clprec {

struct WholeChange {
  Edits edits;
  /// Functions that were not run, but use something whose type changes.
  std::vector<std::string> functions{};
  /// The parameters of those kernels that the host must pass in another type.
  std::vector<std::string> parameters{};
  /// Such a function needs another type for a variable than the code that was run.
  bool has_conflict = false;
};

WholeChange retyped_with_other_users(const Dataflow& own, const Typing& typing);

}  // namespace clprec
