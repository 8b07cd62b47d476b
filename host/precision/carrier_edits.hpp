// How the code around a carrier of floats changes when those floats become doubles.
#pragma once

#include "host/precision/dataflow.hpp"

namespace clprec {

/// Widens the casts, as_uint and the like, and the atomics of each storage that `format_of` makes
/// double. `retype_declarations` widens the declarations.
void widen_carriers(const Dataflow& flow, const std::function<const Format*(int storage)>& format_of,
                    Edits& edits);

}  // namespace clprec
