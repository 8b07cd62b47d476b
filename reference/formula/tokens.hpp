// The words of a formula.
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

/// The last is of kind `end`. A number has lost its suffix. Throws InputError.
std::vector<Token> tokens_of(const Formula& formula);

/// Throws an InputError that shows the line, with a caret under `at`.
[[noreturn]] void syntax_error(const Formula& formula, std::size_t at, const std::string& message);

}  // namespace clprec
