// The interposer's side of the exchange in host/trace/swap.hpp.
#pragma once

#include "host/trace/swap.hpp"

namespace clprec::interposer {

/// Whether clprec wants the program's kernels swapped for other code.
bool swaps_kernels();
SwapControl swap_control();

/// Waits for clprec's answer, unless an earlier run has got it.
SwapAnswer answer_to(const SwapRequest& request);
void send_notice(const SwapNotice& notice);

/// A program may cache a binary in one run and load it in the next. These keep its source for all
/// runs, and do nothing if there is no folder.
void keep_source_of(std::string_view binary, const step::Program& program);
std::optional<step::Program> kept_source_of(std::string_view binary);

}  // namespace clprec::interposer
