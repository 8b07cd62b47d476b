#include "host/source/tokens.hpp"

#include <algorithm>
#include <map>

#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

/// The end of the comment, string, name, number or other character at `at`.
std::size_t end_of_token(const std::string& text, std::size_t at) {
  if (text.compare(at, 2, "//") == 0) return std::min(text.find_first_of("\r\n", at), text.size());
  if (text.compare(at, 2, "/*") == 0) return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
  std::size_t end = at + 1;
  if (text[at] == '"' || text[at] == '\'') {
    while (end < text.size() && text[end] != text[at] && text[end] != '\n')
      end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  const bool is_number = is_digit(text[at]) || (text[at] == '.' && is_digit(text[end]));
  const auto goes_on = [&] {
    const bool after_exponent =
        std::string_view("eEpP").find(text[end - 1]) != std::string_view::npos;
    return is_word(text[end]) ||
           (is_number &&
            (text[end] == '.' || (after_exponent && (text[end] == '+' || text[end] == '-'))));
  };
  while ((is_number || is_word(text[at])) && goes_on()) ++end;
  return end;
}

}  // namespace

std::vector<std::string> tokens_in(const std::string& source) {
  std::vector<std::string> tokens;
  bool is_in_directive = false;
  for (std::size_t at = 0, end = 0; at < source.size(); at = end) {
    end = end_of_token(source, at);
    const char c = source[at];
    if (c == '\\') {
      end += source.compare(end, 2, "\r\n") == 0 ? 2 : 1;  // The line goes on.
    } else if (is_in_directive && (c == '\r' || c == '\n')) {
      tokens.emplace_back(end_of_directive);
      is_in_directive = false;
    } else if (!(c == '/' && end - at > 1) && std::isspace(static_cast<unsigned char>(c)) == 0) {
      tokens.push_back(source.substr(at, end - at));
      is_in_directive = is_in_directive || c == '#';
    }
  }
  return tokens;
}

std::string with_words(const std::string& source,
                       const std::function<std::string(const std::string&)>& change) {
  std::string changed;
  for (std::size_t at = 0, end = 0; at < source.size(); at = end) {
    end = end_of_token(source, at);
    const std::string token = source.substr(at, end - at);
    changed += is_word(token[0]) || (token[0] == '.' && token.size() > 1) ? change(token) : token;
  }
  return changed;
}

std::string with_remainders(std::string source) {
  for (std::size_t at = 0, end = 0; at < source.size(); at = end) {
    end = end_of_token(source, at);
    if (source[at] == '/' && end == at + 1) source[at] = '%';
  }
  return source;
}

bool is_type_of(std::string_view word, std::string_view scalar) {
  return word.starts_with(scalar) &&
         std::all_of(word.begin() + scalar.size(), word.end(), is_digit);
}

std::string behind_typedefs(const std::string& source, std::string name) {
  const std::vector<std::string> tokens = tokens_in(source);
  std::multimap<std::string, std::string> meanings;
  for (std::size_t i = 3; i < tokens.size(); ++i) {
    if (tokens[i] == ";" && tokens[i - 3] == "typedef")
      meanings.emplace(tokens[i - 1], tokens[i - 2]);
  }
  // With two, the preprocessor chooses.
  for (std::size_t hops = meanings.size(); hops > 0 && meanings.count(name) == 1; --hops)
    name = meanings.find(name)->second;
  return name;
}

}  // namespace clprec
