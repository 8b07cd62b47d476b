// The cells of a line of text, and the numbers in them.
#pragma once

#include <optional>

#include "host/support/arrays/array.hpp"

namespace clprec {

inline constexpr auto nowhere = std::string_view::npos;

using Cells = std::vector<std::string_view>;

/// Goes through a line's cells, up to any comment. A blank separator stands for any run of blanks
/// and tabs. Quotes, and the parentheses of a complex number, hold a cell together.
class CellCursor {
 public:
  CellCursor(std::string_view line, char separator) : line_(line), separator_(separator) {}

  /// The next cell, without the blanks and quotes around it. Empty after the last.
  std::optional<std::string_view> next();

 private:
  std::string_view line_;
  char separator_;
  std::size_t at_ = 0;
};

inline constexpr std::size_t most_named_columns = std::size_t{1} << 18;

/// Both leave out empty cells at the end. `first_cells` gives at most `most_named_columns`.
std::size_t count_cells(std::string_view line, char separator);
std::vector<std::string_view> first_cells(std::string_view line, char separator);

/// The cell with a point for a decimal comma, and with Fortran's exponents as C writes them.
std::string in_c_syntax(std::string_view cell);

/// The number in a cell, in decimal, hex or Fortran's notation, with a point or a comma. Empty if
/// the cell is no number.
std::optional<double> number_in(std::string_view cell);

/// The real and imaginary part of a cell such as 1+2j, 1+2i or (1,2). Empty if it is none.
std::optional<std::pair<std::string, std::string>> complex_parts(std::string_view cell);

/// Appends the number in `cell` and updates `printed`. Returns false if it is no number.
bool add_number(std::string_view cell, Numbers& numbers, PrintedDigits& printed);

/// Whether the decimal mark of a cell such as 1,234 could as well group thousands.
bool could_be_thousands(std::string_view cell, char mark);

/// The text in quotes for a message, shortened if it is long.
std::string in_quotes(std::string_view text);

}  // namespace clprec
