// The patterns by which `compare --numbers --select` picks the numbers of a log.
#pragma once

#include <optional>

#include "host/support/arrays/number_scanner.hpp"

namespace clprec {

/// A pattern is the text of a line, with one of these two in place of each number.
inline constexpr char compared_number_mark = '#';
inline constexpr char ignored_number_mark = '*';

/// The line with each ignored number replaced by its mark, or nothing if no pattern fits it. Blanks
/// and points outside its numbers do not count.
std::optional<std::string> selected_by(const std::vector<std::string>& patterns,
                                       std::string_view line, LogStyle style);

}  // namespace clprec
