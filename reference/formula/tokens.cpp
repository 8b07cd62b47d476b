#include "reference/formula/tokens.hpp"

#include <fmt/format.h>

#include <utility>

#include "reference/numbers/characters.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

constexpr auto nowhere = std::string::npos;

std::size_t line_start(const std::string& text, std::size_t at) {
  return at == 0 ? 0 : text.find_last_of("\r\n", at - 1) + 1;
}

/// Reads a number as C does: letters, digits and points, and a sign after an exponent's letter.
Token number_at(const Formula& formula, std::size_t begin) {
  const std::string& text = formula.text;
  const bool is_hex = text.compare(begin, 2, "0x") == 0 || text.compare(begin, 2, "0X") == 0;
  std::size_t end = begin + 1;
  while (is_word(text[end]) || text[end] == '.' ||
         ((text[end] == '+' || text[end] == '-') &&
          std::tolower(text[end - 1]) == (is_hex ? 'p' : 'e')))
    ++end;
  std::string digits = text.substr(begin, end - begin);
  const bool may_have_suffix = !is_hex || digits.find_first_of("pP") != nowhere;
  if (may_have_suffix && std::string_view("fFhHlL").find(digits.back()) != nowhere)
    digits.pop_back();
  try {
    if (may_have_suffix && !is_digit(digits.back()) && digits.back() != '.') throw InputError("");
    parse_number(Kind::real, binary64, digits);
  } catch (const InputError&) {
    syntax_error(formula, begin,
                 fmt::format("'{}' is not a number; a product needs its *",
                             text.substr(begin, std::min<std::size_t>(end - begin, 40))));
  }
  if (digits.size() > 1 && digits[0] == '0' && digits.find_first_not_of("0123456789") == nowhere)
    syntax_error(formula, begin,
                 "C would read a number with a leading 0 as octal; leave the 0 out");
  return {Token::Kind::number, digits, begin, end};
}

/// A name may be that of an element or a member, as in a[i+1], p.x or p->x, or have a namespace.
std::size_t end_of_name(const std::string& text, std::size_t at) {
  for (;;) {
    while (is_word(text[at])) ++at;
    const std::size_t joiner = text[at] == '.' ? 1
                               : text.compare(at, 2, "->") == 0 || text.compare(at, 2, "::") == 0
                                   ? 2
                                   : 0;
    const std::size_t close = text[at] == '[' ? text.find_first_of("[]=\r\n", at + 1) : nowhere;
    if (close != nowhere && text[close] == ']') {
      at = close + 1;
    } else if (joiner != 0 && is_word(text[at + joiner]) && !is_digit(text[at + joiner])) {
      at += joiner;
    } else {
      return at;
    }
  }
}

Token symbol_at(const Formula& formula, std::size_t at) {
  const std::string_view rest = std::string_view(formula.text).substr(at);
  if (rest.starts_with("**") || rest[0] == '^')
    syntax_error(formula, at, "write a power as pow(x, y) or pown(x, n)");
  if (rest[0] == '%') syntax_error(formula, at, "write a remainder as fmod(x, y)");
  for (const std::string_view symbol :
       {"+=", "-=", "*=", "/=", "<=", ">=", "==", "!=", "&&", "||", "+", "-",
        "*",  "/",  "<",  ">",  "!",  "?",  ":",  "(",  ")",  ",",  ";", "="}) {
    if (rest.starts_with(symbol))
      return {Token::Kind::symbol, std::string(symbol), at, at + symbol.size()};
  }
  syntax_error(formula, at,
               (rest[0] & 0x80) != 0 ? "only ASCII can stand in a formula"
                                     : fmt::format("unexpected '{}'", rest[0]));
}

}  // namespace

std::string Formula::place_of(std::size_t at) const {
  const std::size_t column = at - line_start(text, at) + 1;
  if (text.find_first_of("\r\n") == nowhere) return fmt::format("column {}", column);
  const char end = text.find('\n') == nowhere ? '\r' : '\n';
  return fmt::format("line {}, column {}", std::count(text.begin(), text.begin() + at, end) + 1,
                     column);
}

std::string Formula::text_of(const Node& node) const {
  std::string shown;
  for (const char c : text.substr(node.begin, node.end - node.begin)) {
    const bool is_blank = std::isspace(static_cast<unsigned char>(c)) != 0;
    if (!is_blank || !shown.ends_with(' ')) shown += is_blank ? ' ' : c;
  }
  return shown.size() <= 60 ? shown
                            : shown.substr(0, 28) + " ... " + shown.substr(shown.size() - 27);
}

void syntax_error(const Formula& formula, std::size_t at, const std::string& message) {
  const std::string& text = formula.text;
  const std::size_t begin = std::max(line_start(text, at), at - std::min<std::size_t>(at, 70));
  std::string line = text.substr(begin, std::min(text.find_first_of("\r\n", at), at + 30) - begin);
  std::replace(line.begin(), line.end(), '\t', ' ');
  throw InputError(
      fmt::format("{}: {}\n{}\n{:>{}}", formula.place_of(at), message, line, '^', at - begin + 1));
}

std::vector<Token> tokens_of(const Formula& formula) {
  const std::string& text = formula.text;
  std::vector<Token> tokens;
  bool new_line = false;
  for (std::size_t at = 0; at < text.size();) {
    if (std::isspace(static_cast<unsigned char>(text[at])) != 0) {
      new_line = new_line || text[at] == '\n' || text[at] == '\r';
      ++at;
    } else if (text[at] == '#' || text.compare(at, 2, "//") == 0) {
      at = text.find_first_of("\r\n", at);
    } else if (text.compare(at, 2, "/*") == 0) {
      if (text.find("*/", at + 2) == nowhere)
        syntax_error(formula, at, "this comment is not closed");
      at = text.find("*/", at + 2) + 2;
    } else {
      if (is_digit(text[at]) || (text[at] == '.' && is_digit(text[at + 1]))) {
        tokens.push_back(number_at(formula, at));
      } else if (is_word(text[at])) {
        const std::size_t end = end_of_name(text, at);
        tokens.push_back({Token::Kind::name, text.substr(at, end - at), at, end});
      } else {
        tokens.push_back(symbol_at(formula, at));
      }
      tokens.back().starts_line = std::exchange(new_line, false);
      at = tokens.back().end;
    }
  }
  const std::size_t last = tokens.empty() ? 0 : tokens.back().end;
  tokens.push_back({Token::Kind::end, "", last, last, true});
  return tokens;
}

}  // namespace clprec
