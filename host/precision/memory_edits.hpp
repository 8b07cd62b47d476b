// How casts, atomics and vload_half change when the memory that they reach gets a wider type.
#pragma once

#include "host/precision/dataflow.hpp"

namespace clprec {

/// Edits the `Dataflow::memory_code` of each storage that `format_of` widens.
/// `retype_declarations` widens the declarations.
void widen_memory_code(const Dataflow& flow,
                       const std::function<const Format*(int storage)>& format_of, Edits& edits);

}  // namespace clprec
