#include "host/support/arrays/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/support/arrays/formats.hpp"
#include "reference/numbers/counts.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

/// The layout comes from this many lines with a number, or from as many as fill this many bytes.
constexpr std::size_t layout_lines = 1000;
constexpr std::size_t layout_bytes = 1 << 20;

[[noreturn]] void reject_missing_value(std::size_t line) {
  throw InputError(fmt::format(
      "line {}: the row is empty, so a value is missing; write nan for it, or add :skip-empty to "
      "the file's name if the row means nothing",
      line));
}

class TableReader : public ArrayReader {
 public:
  TableReader(ByteSource text, const ArrayName& name, const TableUse& use)
      : table_(std::move(text), name, use) {
    info.is_complex = table_.layout().is_complex;
    info.names = table_.layout().names;
    info.has_row_names = table_.layout().has_row_names;
    info.titles_with_numbers = table_.layout().titles_with_numbers;
    info.possible_header = table_.layout().possible_header;
  }

  void read(Numbers& numbers, std::size_t count) override {
    const std::size_t columns = table_.layout().columns();
    for (const std::size_t full = numbers.size() + count; numbers.size() < full; --cells_left_) {
      if (cells_left_ == 0) {
        if (!table_.next_row()) break;
        cells_left_ = columns;
        ++rows_;
      }
      add(table_.next_cell(), numbers);
    }
    info.shape = columns == 1 ? std::vector{rows_} : std::vector{rows_, columns};
    if (info.is_complex) info.shape.push_back(2);
    info.notes = table_.layout().notes;
  }

 private:
  void add(std::string_view cell, Numbers& numbers) {
    if (const auto parts = info.is_complex ? complex_parts(cell) : std::nullopt) {
      add_number(parts->first, numbers, info.printed);
      add_number(parts->second, numbers, info.printed);
      return;
    }
    if (!add_number(cell, numbers, info.printed)) table_.reject_cell(cell);
    table_.check_mark(cell);
    if (info.is_complex) numbers.add(0);
  }

  Table table_;
  std::size_t rows_ = 0;
  std::size_t cells_left_ = 0;
};

}  // namespace

Table::Table(ByteSource text, const ArrayName& name, const TableUse& use)
    : lines_(std::move(text),
             " or .npy; for raw binary or Fortran's records, add the type to the name, as in "
             "FILE:float",
             use.transcript),
      name_(name),
      use_(use) {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  std::vector<std::string_view> first = lines_.peek([&](std::string_view line) {
    bytes += line.size() + 1;
    if (lines_.number() > name.skipped_lines && !is_empty_row(line) && has_free_digits(line))
      ++rows;
    // A header that the user stated may hold numbers. The search for lines with a number is
    // limited, so that a file without any is not read to its end.
    const bool has_row = rows > (name.has_header == true || line.starts_with(",0") ? 1U : 0U);
    return rows < layout_lines && bytes < (has_row ? layout_bytes : 2 * longest_line) &&
           lines_.number() < name.skipped_lines + 1000 * layout_lines;
  });
  for (std::string_view& line : first) line = without_errno(line);
  layout_ = layout_of(first, name, use);
  while (lines_.number() < layout_.leading_lines) lines_.next();
}

std::string_view Table::without_errno(std::string_view line) const {
  if (!use_.has_errno) return line;
  for (const std::string_view word : {"ERANGE", "EDOM"}) {
    const std::size_t at = line.substr(0, line.find('#')).find(word);
    if (at != nowhere && at > 0 && is_empty_row(line.substr(at + word.size())))
      return line.substr(0, line.find_last_not_of(" \t,;", at - 1) + 1);
  }
  return line;
}

/// A spreadsheet saves the empty cell of a single column as a blank line, and pandas as "".
void Table::pass_empty_row(std::string_view line) {
  if (name_.skips_empty_rows || line.find_first_of("#\x1a") != nowhere) return;
  const bool is_single = layout_.width == 1;
  if (is_single && line.find('"') != nowhere) reject_missing_value(line_number());
  const bool has_cells =
      line.find_first_of(layout_.separator == '\t' ? ",;\"\t" : ",;\"") != nowhere;
  if (empty_line_ == 0) empty_line_ = line_number();
  if (missing_line_ == 0 && (has_cells || (is_single && line_number() > layout_.first_row)))
    missing_line_ = line_number();
}

void Table::settle_empty_rows(bool is_at_end) {
  const std::size_t missing = std::exchange(missing_line_, 0);
  const std::size_t empty = std::exchange(empty_line_, 0);
  if (missing != 0 && use_.counts_rows && !is_at_end) reject_missing_value(missing);
  const bool is_margin =
      is_at_end ? missing == 0 || layout_.width == 1
                : layout_.leading_lines == 0 && line_number() == layout_.first_row && missing == 0;
  if (empty != 0 && !is_margin && !std::exchange(has_noted_empty_rows_, true))
    layout_.notes.push_back(fmt::format("empty rows are left out, the first at line {}", empty));
}

/// A row may have another separator than the rest, if nothing else could be meant.
char Table::separator_for(std::string_view line) const {
  const std::size_t count = count_cells(line, layout_.separator);
  if (count == layout_.width) return layout_.separator;
  const char other = separator_of(line, name_.comma);
  const bool may_be_decimal_comma =
      other == ',' && use_.width != layout_.width && line.find('.') == nowhere;
  if (count == 1 && layout_.mark != ',' && !may_be_decimal_comma &&
      line.find(layout_.separator) >= line.find('#') && count_cells(line, other) == layout_.width)
    return other;
  fail(fmt::format("it has {}, but the table has {}: {}", counted(count, "value"),
                   counted(layout_.width, "column"), in_quotes(trimmed(line))));
}

bool Table::next_row() {
  auto line = lines_.next();
  for (; line && is_empty_row(*line); line = lines_.next()) pass_empty_row(*line);
  settle_empty_rows(!line);
  if (!line) return false;
  const std::string_view row = without_errno(*line);
  cursor_ = {row, separator_for(row)};
  if (layout_.has_row_names) cursor_.next();
  if (layout_.chosen.empty()) return true;
  chosen_cells_.resize(layout_.chosen.size());
  next_chosen_ = 0;
  for (std::size_t column = 0; const auto cell = cursor_.next(); ++column) {
    for (std::size_t i = 0; i < chosen_cells_.size(); ++i) {
      if (layout_.chosen[i] == column) chosen_cells_[i] = *cell;
    }
  }
  return true;
}

std::string_view Table::next_cell() {
  const std::string_view cell =
      layout_.chosen.empty() ? cursor_.next().value_or("") : chosen_cells_[next_chosen_++];
  if (cell.empty()) fail("a cell is empty; write nan for a missing value");
  return cell;
}

void Table::check_mark(std::string_view cell) const {
  const bool has_comma = cell.find(',') != nowhere;
  const char mark = has_comma ? ',' : cell.find('.') != nowhere ? '.' : '\0';
  if (mark == '\0' || mark == layout_.mark) return;
  if (layout_.mark != '\0')
    fail(fmt::format("{} has a '{}', but the file's decimal mark is '{}'", in_quotes(cell), mark,
                     layout_.mark));
  if (has_comma && could_be_thousands(cell, mark)) {
    fail(
        fmt::format("in {} the comma could mark decimals or thousands; add :decimal-comma to the "
                    "file's name, or leave it out",
                    in_quotes(cell)));
  }
}

void Table::reject_cell(std::string_view cell) const {
  if (cell.size() > longest_number)
    fail(fmt::format("a number may have at most {} characters", longest_number));
  if (std::count(cell.begin(), cell.end(), '"') % 2 != 0) fail("a quote is not closed");
  const bool has_marks = cell.find_first_of(".,") != cell.find_last_of(".,") &&
                         cell.find_first_not_of("0123456789+-.,") == nowhere;
  if (layout_.width == 1 && layout_.leading_lines == 0 && line_number() == layout_.first_row + 1 &&
      !has_free_digits(cell))
    fail(fmt::format(
        "{} is not a number. If it is a header below a title, add :skip={} to the file's name",
        in_quotes(cell), layout_.first_row));
  fail(fmt::format("{} is not a number that a double holds{}", in_quotes(cell),
                   has_marks ? "; leave out marks between thousands"
                   : layout_.chosen.empty() && layout_.width > 1
                       ? "; FILE:NAME or FILE:NUMBER reads one column"
                       : ""));
}

void Table::fail(const std::string& message) const {
  const bool may_be_title = line_number() == layout_.first_row && layout_.may_start_with_title;
  throw InputError(fmt::format("line {}: {}{}", line_number(), message,
                               may_be_title
                                   ? fmt::format(". If the line is a title or a header, add "
                                                 ":skip={} or :with-header to the file's name",
                                                 line_number())
                                   : ""));
}

std::unique_ptr<ArrayReader> table_reader(ByteSource source, const ArrayName& name,
                                          const TableUse& use) {
  return std::make_unique<TableReader>(std::move(source), name, use);
}

}  // namespace clprec
