// Every function that clprec tests.
#pragma once

#include "reference/spec/function.hpp"

namespace clprec {

/// Every function, operators first.
const std::vector<Function>& catalogue();

/// The first overload of this name. Null if there is none.
const Function* find_function(std::string_view name);
/// Null if there is no such overload.
const Function* find_function(std::string_view name, const Format& type, int width);

}  // namespace clprec
