#include "host/includes/option_words.hpp"

namespace clprec {
namespace {

constexpr std::string_view option_blanks = " \t\r\n";

bool is_quote(char c) { return c == '"' || c == '\''; }

}  // namespace

std::optional<std::vector<std::string>> option_words(std::string_view text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : text) {
    if (c == quote || (quote == 0 && is_quote(c))) quote = c == quote ? '\0' : c;
    if (quote == 0 && option_blanks.contains(c)) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) return std::nullopt;
  std::erase(words, "");
  return words;
}

std::string unquoted(std::string_view word) {
  std::string plain;
  char quote = 0;
  for (const char c : word) {
    if (c == quote || (quote == 0 && is_quote(c))) {
      quote = c == quote ? '\0' : c;
    } else {
      plain += c;
    }
  }
  return plain;
}

}  // namespace clprec
