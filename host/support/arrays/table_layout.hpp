// What the first lines of a table say of its separator, decimal mark, header and columns.
#pragma once

#include "host/support/arrays/cells.hpp"

namespace clprec {

struct TableLayout {
  char separator = ' ';
  /// The decimal mark. Zero if the lines do not show it.
  char mark = '\0';
  /// How many cells each row has.
  std::size_t width = 0;
  /// How many lines are titles, a header or skipped on request; and the first row's line, from 1.
  std::size_t leading_lines = 0;
  std::size_t first_row = 0;
  /// The first row has a word, and is data only because it holds a number too.
  bool may_start_with_title = false;
  bool is_complex = false;
  /// The columns to read. If empty, all are read, apart from any first column of row names.
  std::vector<std::size_t> chosen{};
  bool has_row_names = false;
  /// These four have the meaning that they have in ArrayInfo.
  std::vector<std::string> names{};
  std::vector<std::string> titles_with_numbers{};
  std::string possible_header{};
  std::vector<std::string> notes{};

  std::size_t columns() const {
    return chosen.empty() ? width - (has_row_names ? 1 : 0) : chosen.size();
  }
};

/// Whether a line has digits that are not part of a name such as x1, m^2 or a[0].
bool has_free_digits(std::string_view line);

/// Whether a line has nothing but blanks, separators, quotes and a comment.
bool is_empty_row(std::string_view line);

/// The separator that a single line suggests.
char separator_of(std::string_view line, ArrayName::Comma comma);

/// `lines` are the first of the file. Throws InputError.
TableLayout layout_of(std::span<const std::string_view> lines, const ArrayName& name,
                      const TableUse& use);

}  // namespace clprec
