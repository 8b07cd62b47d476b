// Two rough ways to split C, for lining up one text with another.
#pragma once

#include <string_view>
#include <vector>

namespace clprec {

/// Splits any text into words and single characters, without blanks and C's comments.
std::vector<std::string_view> atoms_of(std::string_view text);

/// Splits preprocessed C into words, quoted literals and single characters, without directives.
std::vector<std::string_view> preprocessed_tokens(std::string_view text);

/// `text` without the mark that may start a file in UTF-8.
inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// Where a part of `text` begins in it.
inline std::size_t offset_in(std::string_view text, std::string_view part) {
  return part.data() - text.data();
}

}  // namespace clprec
