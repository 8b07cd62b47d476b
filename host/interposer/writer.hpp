// Appends to the trace. Any thread may call it, and several processes may share one trace.
#pragma once

#include "host/trace/step.hpp"

namespace clprec::interposer {

void log_step(const Step& step);
/// Cuts the data of a write or a read into pieces, and stores those that the trace lacks. Returns
/// where each is.
std::vector<std::uint64_t> stored_pieces(std::string_view data);
/// Notes something that cannot be replayed. The same text is noted once.
void log_gap(const std::string& what, bool lacks_source = false);

/// Whether this process has read a buffer, or another has run before it.
bool may_have_seen_results();

/// For a buffer, a program or a ticket. No other process of the trace has it.
std::uint64_t new_id();

}  // namespace clprec::interposer
