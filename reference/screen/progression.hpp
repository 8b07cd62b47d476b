// Screens for a block of evenly spaced inputs, as every block of an enumeration is but those that
// cross a power of two. An addition theorem saves most of the library's calls.
#pragma once

#include "reference/spec/screen.hpp"

namespace clprec::progression {

/// Each is a Screen::progression.
bool exp(const double* x, double* estimates);
bool log(const double* x, double* estimates);
bool sin(const double* x, double* estimates);
bool cos(const double* x, double* estimates);

}  // namespace clprec::progression
