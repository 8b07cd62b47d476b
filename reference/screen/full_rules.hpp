// The rules of kernels/screen/full_rules.cl, by which a device judges what the portable screen
// does not: every other function, and every mode.
#pragma once

#include "reference/screen/portable_screen.hpp"

namespace clprec {

/// The EXPECT of kernels/screen that states these rules. Its name is empty if there is none.
NamedExpectation expectation_of(const Rules& rules);

portable::FullRules full_rules_of(const Rules& rules);

}  // namespace clprec
