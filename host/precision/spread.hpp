// --reference: whether rounding, or the errors that OpenCL allows another device, can explain
// another program's results.
#pragma once

#include "host/precision/lines.hpp"
#include "host/support/arrays/array.hpp"

namespace clprec {

/// Rounding explains a result that is within this many spreads of the result in double. An
/// element's spread is the most that it moves in several runs with random rounding: about two
/// standard deviations.
inline constexpr double explained_distance = 4;

/// Judges whether rounding explains `array` as the last values read from the output with the index
/// `place`. Sets the verdict of `finding` and the spread of `output`. Throws WorkerLost, and
/// InputError if the array has another size.
void judge_reference(const Study& study, std::size_t place, const Array& array,
                     const StudyProgress& progress, ReferenceFinding& finding,
                     OutputFinding& output);

}  // namespace clprec
