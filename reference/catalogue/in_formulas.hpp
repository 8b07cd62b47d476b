// What the catalogue's functions mean in a user's formula, where arguments are real numbers.
#pragma once

#include "reference/spec/function.hpp"

namespace clprec {

struct Meaning {
  /// Null for a constant.
  const Function* function = nullptr;
  /// A formula over x, y and z. Empty if the function's own `exact` takes any real arguments.
  std::string_view definition{};
  /// It subtracts, so it can cancel.
  bool adds = false;
  bool jumps = false;
};

/// Empty if a formula cannot use this name: a function of vectors, pointers or bits.
std::optional<Meaning> meaning_of(std::string_view name);

/// Every name that has a meaning.
std::vector<std::string> formula_names();

/// The function itself, or its plain form in a type that lacks it, such as `exp` for `native_exp`.
const Function& form_in(const Function& function, const Format& type);

}  // namespace clprec
