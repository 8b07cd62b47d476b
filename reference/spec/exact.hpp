// The exact values, from MPFR.
#pragma once

#include "reference/spec/rules.hpp"

namespace clprec {

Truth exact_truth(const Rules& rules, const Arguments& arguments);

/// The correctly rounded outputs.
OutputBits rounded_outputs(const Rules& rules, const Truth& exact);

}  // namespace clprec
