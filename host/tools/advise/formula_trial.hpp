// A formula in one type on one device: its errors, where it misses the tolerance, and why.
#pragma once

#include "host/tools/advise/formula_advice.hpp"

namespace clprec {

/// `formula` is that of the question, or a rewriting of it. The search also tries `hard_inputs`.
/// Throws WorkerLost.
TypeAdvice try_in_type(const FormulaQuestion& question, const Formula& formula,
                       const Target& target, const Format& type,
                       const std::vector<double>& hard_inputs = {});

}  // namespace clprec
