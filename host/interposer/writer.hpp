// Appends to the trace. Any thread may call it, and several processes may share one trace.
#pragma once

#include "host/trace/step.hpp"

namespace clprec::record {

void log_step(const Step& step);
/// Gives a write or a read its pieces, and stores those that the trace does not have yet.
void log_transfer(Step step, const void* data);
/// Notes something that cannot be replayed. The same text is noted once.
void log_gap(const std::string& what);

/// Whether this process has read a buffer or shares one's memory, or another has run before it.
bool may_have_seen_results();

/// For a buffer or a program. No other process of the trace has it.
std::uint64_t new_id();

}  // namespace clprec::record
