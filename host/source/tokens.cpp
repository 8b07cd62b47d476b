#include "host/source/tokens.hpp"

#include <algorithm>

#include "reference/numbers/characters.hpp"

namespace clprec {

std::vector<std::string_view> atoms_of(std::string_view text) {
  std::vector<std::string_view> atoms;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      end = std::min(text.find(rest[1] == '/' ? "\n" : "*/", at + 2), text.size()) +
            (rest[1] == '/' ? 0 : 2);
      continue;
    }
    for (end = at + 1; is_word(text[at]) && end < text.size() && is_word(text[end]);) ++end;
    if (std::isspace(static_cast<unsigned char>(text[at])) == 0)
      atoms.push_back(text.substr(at, end - at));
  }
  return atoms;
}

std::vector<std::string_view> preprocessed_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const char first = text[at];
    end = at + 1;
    if (first == '#') {
      end = std::min(text.find('\n', at), text.size());
      continue;
    }
    if (first == '"' || first == '\'') {
      while (end < text.size() && text[end] != first) end += text[end] == '\\' ? 2 : 1;
      ++end;
    }
    while (is_word(first) && end < text.size() && is_word(text[end])) ++end;
    if (std::isspace(static_cast<unsigned char>(first)) == 0)
      tokens.push_back(text.substr(at, end - at));
  }
  return tokens;
}

}  // namespace clprec
