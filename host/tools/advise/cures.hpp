// Tries whether a formula meets its tolerance when it is written in another way.
#pragma once

#include "host/tools/advise/formula_advice.hpp"

namespace clprec {

/// Runs the known rewritings of the operations that `advice` blames, and adds to it those that
/// help. Throws WorkerLost.
void try_rewritings(const FormulaQuestion& question, const Target& target, const Format& type,
                    TypeAdvice& advice);

}  // namespace clprec
