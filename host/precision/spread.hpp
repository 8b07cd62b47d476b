// --reference: whether rounding can explain another program's results.
#pragma once

#include "host/precision/lines.hpp"
#include "host/support/arrays/array.hpp"

namespace clprec {

/// Rounding explains a result that is this many spreads from double. A spread is the largest move
/// in some runs with random rounding: about two standard deviations.
inline constexpr double explained_distance = 4;

/// Sets the verdict of `finding` for `array`, which stands for the output's last read, and the
/// spread of `output`. Throws WorkerLost, and InputError if the array has another size.
void judge_reference(const Study& study, std::size_t place, const Array& array,
                     const StudyProgress& progress, ReferenceFinding& finding,
                     OutputFinding& output);

}  // namespace clprec
