// A direct read says only that the program could look at memory which it shares with the device.
#pragma once

#include "host/workload/buffer_types.hpp"

namespace clprec {

/// Removes the direct reads that show nothing new, and those of each buffer whose results the
/// program takes by reads or maps and never changes directly. Returns whether there were any.
bool drop_idle_reads(Workload& workload, const BufferTypes& types);

}  // namespace clprec
