// The words of a text of build options, among which -I names the folders of includes.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clprec {

/// Splits at the blanks outside quotes. The words keep their quotes. Empty if a quote is not
/// closed.
std::optional<std::vector<std::string>> option_words(std::string_view text);

/// `word` without the quotes that group its parts.
std::string unquoted(std::string_view word);

}  // namespace clprec
