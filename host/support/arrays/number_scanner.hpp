// The numbers in a line of a program's log. docs/arrays.md has the rules.
#pragma once

#include <string>

#include "host/support/arrays/array_name.hpp"
#include "host/support/lines.hpp"

namespace clprec {

/// The ways to read a comma between two digits, where the log leaves that open.
enum class CommaReading : std::uint8_t { separates, marks_decimals, groups_thousands };

/// What is known of how a log writes its numbers.
struct LogStyle {
  /// What a suffix of the log's name says that commas mean. It overrides any guess.
  ArrayName::Comma stated = ArrayName::Comma::unstated;
  /// Some number has a point that cannot group thousands.
  bool has_points = false;
  /// Some number, such as 1,05 or -0,75, has a comma that can only mark decimals.
  bool has_decimal_commas = false;
};

/// Infers the style from the first MiB of a log, of which no line may have been taken yet.
LogStyle style_of(Lines& lines, ArrayName::Comma stated);

/// For a log that has no other to be compared with: one without decimal points has decimal commas.
inline CommaReading likeliest_reading(const LogStyle& style) {
  return style.has_points ? CommaReading::separates : CommaReading::marks_decimals;
}

bool has_comma_between_digits(std::string_view line);

/// Splits a line into text and numbers. Digits that end a name, as in x86, or that are part of a
/// version, as in 1.2.3, count as text.
class NumberScanner {
 public:
  struct Piece {
    /// The text before the number. Blanks beside a number may be padding, so they are left out.
    std::string_view text;
    /// The number after that text. Empty at the line's end.
    std::string_view number;
    /// The mark between the number's thousands, or zero.
    char grouping = '\0';

    std::string ungrouped() const;
  };

  NumberScanner(std::string_view line, LogStyle style, CommaReading reading)
      : line_(line), style_(style), reading_(reading) {}

  Piece next();

 private:
  /// The line's character at `i` in lower case, or '\0' outside the line.
  char at(std::size_t i) const;
  bool has_mark_and_digit(std::size_t i, char mark) const;
  /// Whether the digits at `body` start as in 05, which no list of numbers does.
  bool has_leading_zero(std::size_t body) const;
  bool is_minus_zero_and_comma(std::size_t start, std::size_t body) const;

  std::size_t end_of_text(std::size_t i) const;
  std::size_t end_of_digits(std::size_t i, bool is_hex = false) const;
  std::size_t end_of_exponent(std::size_t i, bool is_hex = false) const;
  std::size_t end_of_groups(std::size_t body, char mark) const;

  /// A number begins at `start`, and after its sign at `body`. Each of these returns `start` if no
  /// number of its kind begins there.
  std::size_t end_of_number(std::size_t start);
  std::size_t end_of_plain_number(std::size_t start, std::size_t body) const;
  std::size_t end_of_thousands(std::size_t start, std::size_t body) const;
  std::size_t end_of_decimal_comma(std::size_t start, std::size_t body) const;

  std::string_view line_;
  LogStyle style_;
  CommaReading reading_;
  std::size_t at_ = 0;
  int open_brackets_ = 0;
  char grouping_ = '\0';
};

}  // namespace clprec
