// --reference: whether rounding can explain another program's results.
#pragma once

#include "host/support/arrays/array.hpp"
#include "host/tools/precision/lines.hpp"

namespace clprec {

/// Sets the verdict of `finding` for `array`, which stands for the output's last read, and the
/// spread of `output`. Throws WorkerLost, and InputError if the array has another size.
void judge_reference(const Study& study, std::size_t place, const Array& array,
                     const StudyProgress& progress, ReferenceFinding& finding,
                     OutputFinding& output);

}  // namespace clprec
