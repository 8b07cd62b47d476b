// The rows of a table in text: the one reader of every command. Everything here throws InputError.
#pragma once

#include "host/support/arrays/table_layout.hpp"
#include "host/support/lines.hpp"

namespace clprec {

class Table {
 public:
  /// `text` must be decoded already.
  Table(ByteSource text, const ArrayName& name, const TableUse& use);

  /// The layout's notes grow as rows are read.
  const TableLayout& layout() const { return layout_; }
  std::size_t line_number() const { return lines_.number(); }

  /// Moves to the next row. False after the last.
  bool next_row();
  /// The row's next chosen cell, which is not empty. Valid until the next row.
  std::string_view next_cell();
  /// Throws if the cell has another decimal mark than the file, or one that may group thousands.
  void check_mark(std::string_view cell) const;

  /// Both throw an error that names the line.
  [[noreturn]] void reject_cell(std::string_view cell) const;
  [[noreturn]] void fail(const std::string& message) const;

 private:
  std::string_view without_errno(std::string_view line) const;
  void pass_empty_row(std::string_view line);
  void settle_empty_rows(bool is_at_end);
  char separator_for(std::string_view line) const;

  Lines lines_;
  ArrayName name_;
  TableUse use_;
  TableLayout layout_;

  CellCursor cursor_{"", ' '};
  std::vector<std::string_view> chosen_cells_;
  std::size_t next_chosen_ = 0;
  /// The numbers of two lines since the last row: the first empty one, and the first that stands
  /// for missing values. Zero if there is none.
  std::size_t empty_line_ = 0;
  std::size_t missing_line_ = 0;
  bool has_noted_empty_rows_ = false;
};

}  // namespace clprec
