// Building blocks of text for people.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/numbers/counts.hpp"

namespace clprec {

inline constexpr std::ptrdiff_t screen_lines = 60;
inline constexpr std::size_t screen_columns = 120;

/// Escapes control characters, direction overrides and bytes that are not UTF-8, so that text from
/// a driver or user cannot steer the terminal or forge a line.
std::string printable(std::string_view text);

/// Each line made printable, after `indent`. Ends with a newline.
std::string indented(std::string_view text, std::string_view indent);

/// `word`, quoted if a shell would read it otherwise.
std::string shell_word(const std::string& word);

std::string_view first_line(std::string_view text);

/// An error in ulps with `decimals` places, in exponent form if large, or "-" if there is none.
/// Errors are capped at the largest double, which is written as ">1e308".
std::string ulp_text(std::optional<double> ulp, int decimals);

/// A call's arguments joined by commas, with each vector in parentheses.
std::string arguments_text(std::vector<std::string> arguments);

/// The arguments, with each vector cut to its first lane and "...".
std::vector<std::string> first_lanes(std::vector<std::string> arguments);

/// 83 as 1 min 23 s.
std::string duration_text(double seconds);

/// A, B, C and so on.
std::string device_label(std::size_t device);

using Row = std::vector<std::string>;

/// One line for each row, with columns aligned on the left.
std::vector<std::string> aligned(const std::vector<Row>& rows);

/// The words, cut to `most`. If any are cut, the last becomes "and N more".
std::vector<std::string> at_most(std::vector<std::string> words, std::size_t most);

/// The paragraph made printable, and broken into lines that fit the screen.
std::string wrapped(std::string_view paragraph, std::string_view indent = "");

/// `head` and then `words`, with commas, folded to fit the screen.
std::string folded(const std::string& head, const std::vector<std::string>& words);

}  // namespace clprec
