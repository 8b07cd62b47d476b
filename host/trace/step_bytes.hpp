// Steps as bytes, in the wire format of Protocol Buffers. Each field has a number, and a reader
// skips those that it does not know, so a field can be added.
#pragma once

#include "host/trace/step.hpp"

namespace clprec {

/// The most items of any list in a step.
inline constexpr std::size_t longest_step_list = 1 << 20;

void append_step(const Step& step, std::string& bytes);
/// Decodes the first step and removes it from `bytes`. A Piece or an Upload points into the same
/// memory. Empty if `bytes` does not start with a whole step of a known kind.
std::optional<Step> take_step(std::string_view& bytes);
/// Whether a step that starts with this byte is a Piece.
bool starts_piece(char first);

}  // namespace clprec
