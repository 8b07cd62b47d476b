// Splits a formula into tokens.
#pragma once

#include "reference/formula/formula.hpp"

namespace clprec {

struct Token {
  enum class Kind : std::uint8_t { name, number, symbol, end };

  Kind kind = Kind::end;
  std::string text{};
  std::size_t begin = 0;
  std::size_t end = 0;
  bool starts_line = false;
};

/// The last token has the kind `end`. A number's suffix, such as f, is dropped. Throws InputError.
std::vector<Token> tokens_of(const Formula& formula);

/// Throws an InputError that shows the line, with a caret under `at`.
[[noreturn]] void syntax_error(const Formula& formula, std::size_t at, const std::string& message);

}  // namespace clprec
