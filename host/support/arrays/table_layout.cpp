#include "host/support/arrays/table_layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/support/arrays/formats.hpp"
#include "host/support/arrays/numeric_header.hpp"
#include "reference/numbers/characters.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

using Comma = ArrayName::Comma;

bool is_number(std::string_view cell) { return number_in(cell) || complex_parts(cell); }

std::size_t numbers_among(const Cells& cells) {
  return std::count_if(cells.begin(), cells.end(), is_number);
}

/// What programs and people write for a value that is missing or did not fit.
bool marks_missing_value(std::string_view cell) {
  constexpr std::array words{"na", "n/a", "n.a.", "<na>", "nat", "null", "none", "nil", "missing"};
  // "Na" is sodium and no missing value. Nor is a long run of dashes, which underlines a header.
  return (cell != "Na" && std::ranges::contains(words, lower_case(cell.substr(0, 8)))) ||
         cell.starts_with('#') ||
         (!cell.empty() && cell.find_first_not_of(cell.size() < 4 ? "*?.-" : "*?") == nowhere);
}

class LayoutFinder {
 public:
  LayoutFinder(std::span<const std::string_view> lines, const ArrayName& name, const TableUse& use)
      : lines_(lines),
        name_(name),
        use_(use),
        wanted_(name.parts.empty() ? use.columns : name.parts) {
    for (std::size_t i = name.skipped_lines; i < lines.size(); ++i) {
      if (!is_empty_row(lines[i])) filled_.push_back(i);
    }
  }

  TableLayout find() {
    if (filled_.empty()) throw InputError("it holds no numbers");
    find_separator();
    find_first_row();
    if (layout_.separator == ',') settle_comma();
    const Cells first = cells_at(rows_[0]);
    layout_.may_start_with_title =
        std::any_of(first.begin(), first.end(),
                    [](std::string_view cell) { return !cell.empty() && !is_number(cell); });
    // An error should name a doubtful first row, and not the sound row after it.
    layout_.width =
        count_cells(lines_[layout_.may_start_with_title ? rows_[rows_.size() / 2] : rows_[0]],
                    layout_.separator);
    layout_.first_row = rows_[0] + 1;
    find_header();
    choose_columns();
    inspect_numbers();
    doubt_first_row();
    return layout_;
  }

 private:
  Cells cells_at(std::size_t line) const { return first_cells(lines_[line], layout_.separator); }

  void find_separator() {
    // The separator is taken from a line in the middle, which is neither a title nor a footer.
    const std::size_t count = filled_.size();
    char& separator = layout_.separator;
    separator = separator_of(lines_[filled_[count < 20 ? count - 1 : count / 2]], name_.comma);
    for (const std::size_t i : filled_) {
      if (separator == ' ' && count_cells(lines_[i], ' ') == 1 &&
          numbers_among(first_cells(lines_[i], ',')) == 2)
        separator = separator_of(lines_[i], name_.comma);
    }
  }

  bool names_wanted_columns(const Cells& cells) const {
    return !wanted_.empty() &&
           std::all_of(wanted_.begin(), wanted_.end(), [&](const std::string& name) {
             return !is_number(name) && std::ranges::contains(cells, name);
           });
  }

  bool holds_value(std::size_t line) const {
    const Cells cells = cells_at(line);
    return std::any_of(cells.begin(), cells.end(), [](std::string_view cell) {
      return has_free_digits(cell) || marks_missing_value(cell) || is_number(cell);
    });
  }

  /// Under the name of a single column, a word is a damaged value. So is a row with empty cells
  /// under the names of several.
  bool is_damaged_row(std::size_t line) const {
    if (line == filled_[0] || is_empty_row(lines_[line - 1]) ||
        lines_[line - 1].starts_with("sep="))
      return false;
    const std::size_t width =
        std::max(count_cells(lines_[filled_.back()], layout_.separator),
                 count_cells(lines_[filled_[filled_.size() / 2]], layout_.separator));
    if (count_cells(lines_[line - 1], layout_.separator) != width) return false;
    if (width == 1) return lines_[line].find_first_not_of("-= ") != nowhere;
    return layout_.separator != ' ' && lines_[line].find(layout_.separator) != nowhere &&
           count_cells(lines_[line], layout_.separator) < width;
  }

  /// Whether a line could be a row of this table, like `row`, or of another table above it.
  bool could_be_row(std::size_t line, const Cells& row) const {
    const auto is_value = [](std::string_view cell) {
      return is_number(cell) || marks_missing_value(cell);
    };
    const Cells cells = cells_at(line);
    const Cells words = first_cells(lines_[line], separator_of(lines_[line], name_.comma));
    // A year may stand alone above a table of several columns.
    if (line == filled_[0] && row.size() > 1 && words.size() == 1 && is_unsigned_whole(words[0]))
      return false;
    if (numbers_among(words) != 0 && std::all_of(words.begin(), words.end(), is_value)) return true;
    return std::equal(row.begin(), row.end(), cells.begin(), cells.end(),
                      [&](std::string_view in_row, std::string_view cell) {
                        return !is_number(in_row) || is_value(cell);
                      });
  }

  /// A line with a number is a title only if a header, or a line of words, follows it before any
  /// line that could be a row. Returns the last such header's place in `filled_`, or zero if there
  /// is no such title.
  std::size_t header_below_numbers() const {
    const Cells row = cells_at(filled_.back());
    std::size_t header = 0;
    bool follows_number = false;
    for (std::size_t k = 0; k + 1 < filled_.size(); ++k) {
      const Cells cells = cells_at(filled_[k]);
      const bool is_header = names_wanted_columns(cells) || is_header_of_pandas(cells);
      if (!is_header && holds_value(filled_[k])) {
        if (could_be_row(filled_[k], row)) break;
        follows_number = true;
      } else if (follows_number) {
        header = k;
        follows_number = false;
      }
    }
    return header;
  }

  /// Below any titles, a line is data if it holds anything like a value, unless it is known to be
  /// the header.
  void find_first_row() {
    const auto start = filled_.begin() + header_below_numbers();
    below_numeric_titles_ = *start;
    const auto is_data = [this, start](std::size_t line) {
      return holds_value(line) || (line != *start && is_damaged_row(line));
    };
    auto first =
        name_.has_header == false ? filled_.begin() : std::find_if(start, filled_.end(), is_data);
    if (first == filled_.end())
      throw InputError(
          fmt::format("it holds no numbers, but lines like {}", in_quotes(lines_[filled_.back()])));
    const Cells cells = cells_at(*first);
    const bool follows_header = first != start && cells_at(first[-1]).size() == cells.size();
    const bool is_pandas = is_header_of_pandas(cells) && !follows_header;
    const bool is_stated =
        name_.has_header == true &&
        (first == start || numbers_among(cells) < cells.size() || !follows_header);
    if (is_stated || (name_.has_header != false && (is_pandas || names_wanted_columns(cells))))
      ++first;
    if (first == filled_.end()) throw InputError("it holds no numbers after its header");
    rows_.assign(first, filled_.end());
    layout_.leading_lines = first == filled_.begin() ? name_.skipped_lines : first[-1] + 1;
  }

  /// Decides whether lines such as 1,5 hold one number or two.
  void settle_comma() {
    if (name_.comma == Comma::separates || use_.width == 2) return;
    bool is_decimal = false;
    for (const std::size_t i : rows_) {
      const Cells words = first_cells(lines_[i], ' ');
      const Cells cells = cells_at(i);
      if (words.size() != 1 || !number_in(words[0]) || words[0].find('.') != nowhere ||
          words[0].ends_with(',') || words[0].find_first_of("xX") != nowhere)
        return;
      is_decimal = is_decimal || cells.size() == 1 || (cells[1].size() > 1 && cells[1][0] == '0');
    }
    if (rows_[0] != filled_[0] && cells_at(layout_.leading_lines - 1).size() == 2) return;
    if (!is_decimal) {
      throw InputError(
          fmt::format("line {}: {} could be two numbers, or one with a decimal comma; add :csv or "
                      ":decimal-comma to the file's name",
                      rows_[0] + 1, in_quotes(trimmed(lines_[rows_[0]]))));
    }
    layout_.separator = ' ';
  }

  /// R quotes the names in its header, and has no name for the column of row names.
  bool is_header_of_r(std::string_view line, std::size_t names) const {
    const std::string_view row = trimmed(lines_[rows_[0]]);
    const std::string_view row_name = cells_at(rows_[0])[0];
    return names + 1 == layout_.width && line.starts_with('"') && row.starts_with('"') &&
           !row.ends_with('"') && (!is_number(row_name) || is_unsigned_whole(row_name));
  }

  /// Returns whether `line` is the header. A comment is the header only if it names the wanted
  /// columns, as np.savetxt writes it.
  bool try_as_header(std::string_view line, bool is_comment) {
    const char separator = layout_.separator;
    const std::string_view row = lines_[rows_[0]];
    const std::size_t count = count_cells(line, separator);
    Cells cells = first_cells(line, separator);
    if (is_comment && !names_wanted_columns(cells)) return false;
    // The first row may end in empty cells.
    if (separator != ' ' && count > layout_.width &&
        std::count(row.begin(), row.end(), separator) + 1 == static_cast<std::ptrdiff_t>(count))
      layout_.width = count;
    if (is_header_of_r(line, count)) {
      cells.insert(cells.begin(), "");
    } else if (layout_.width == 1 && separator == ' ' && !is_comment) {
      cells = first_cells(line, '\0');
    } else if (count != layout_.width) {
      if (count + 1 == layout_.width && cells_at(rows_[0])[0] == "1" && !is_comment)
        layout_.notes.emplace_back(
            "the first column may be row names, but is read as data; FILE:2 reads the second "
            "column alone");
      return false;
    }
    header_.assign(cells.begin(), cells.end());
    return true;
  }

  /// The header is the last line above the rows that fits them, or that names the wanted columns.
  void find_header() {
    std::size_t header_line = SIZE_MAX;
    for (std::size_t i = rows_[0]; i-- > name_.skipped_lines && name_.has_header != false;) {
      std::string_view line = trimmed(lines_[i]);
      const bool is_comment = line.starts_with('#');
      line = is_comment ? trimmed(line.substr(1)) : lines_[i];
      if (is_empty_row(line) || line.starts_with("sep=")) continue;
      if (!is_comment && i < below_numeric_titles_ && holds_value(i)) continue;
      const bool is_better =
          header_.empty() || (!names_wanted_columns({header_.begin(), header_.end()}) &&
                              names_wanted_columns(first_cells(line, layout_.separator)));
      if (is_better && try_as_header(line, is_comment)) header_line = i;
    }
    std::vector<std::string> notes;
    for (std::size_t k = 0; filled_[k] != rows_[0]; ++k) {
      const std::size_t i = filled_[k];
      if (lines_[i].starts_with("sep=")) continue;
      const bool has_number = i != header_line && holds_value(i);
      if (has_number) layout_.titles_with_numbers.emplace_back(trimmed(lines_[i]));
      if (k < 4 || i == header_line) {
        notes.push_back(fmt::format("line {}, {}, is taken for a {}", i + 1,
                                    in_quotes(trimmed(lines_[i])),
                                    i == header_line ? "header" : "title"));
      } else if (k == 4) {
        notes.push_back(
            fmt::format("the other lines above line {} are taken for titles too", rows_[0] + 1));
      }
    }
    layout_.notes.insert(layout_.notes.begin(), notes.begin(), notes.end());
    // Empty rows between a title and the table stand for no value.
    if (header_.empty() && rows_[0] != filled_[0]) layout_.leading_lines = rows_[0];
  }

  /// A name matches in any case of letters, unless another wanted column has that spelling.
  std::optional<std::size_t> column_named(const std::string& name) const {
    auto found = std::find(header_.begin(), header_.end(), name);
    if (found == header_.end()) {
      found = std::find_if(header_.begin(), header_.end(), [&](const std::string& other) {
        return lower_case(other) == lower_case(name) && !std::ranges::contains(wanted_, other);
      });
    }
    if (found == header_.end()) return std::nullopt;
    if (std::count(header_.begin(), header_.end(), *found) > 1)
      throw InputError(fmt::format("its header has several columns named '{}'", *found));
    return found - header_.begin();
  }

  void choose_columns() {
    const bool is_by_suffix = !name_.parts.empty();
    for (const std::string& name : wanted_) {
      if (const auto column = column_named(name)) {
        layout_.chosen.push_back(*column);
      } else if (is_by_suffix && whole_text_as<std::size_t>(name)) {
        layout_.chosen.push_back(index_numbered(name, layout_.width, "column"));
      } else if (is_by_suffix && header_.empty()) {
        throw InputError(fmt::format(
            "':{}' is no type, and the file has no header in which it could be a column", name));
      } else if (is_by_suffix ||
                 !(header_.empty() || (layout_.width == 1 && wanted_.size() == 1))) {
        throw InputError(fmt::format("its header has no column named '{}': {}", name,
                                     in_quotes(fmt::format("{}", fmt::join(header_, ", ")))));
      }
    }
    layout_.has_row_names = layout_.chosen.empty() && header_.size() > 1 && header_[0].empty();
    if (layout_.has_row_names)
      layout_.notes.emplace_back("the first column has no name, and is taken for an index");
    for (std::size_t i = 0; header_.size() == layout_.width && i < layout_.columns(); ++i)
      layout_.names.push_back(header_[column_at(i)]);
  }

  std::size_t column_at(std::size_t i) const {
    return layout_.chosen.empty() ? i + (layout_.has_row_names ? 1 : 0) : layout_.chosen[i];
  }

  /// Takes the decimal mark from any number that leaves no doubt.
  void inspect_numbers() {
    bool has_points = false;
    for (const std::size_t line : rows_) {
      const Cells cells = cells_at(line);
      for (std::size_t i = 0; i < std::min(layout_.columns(), cells.size()); ++i) {
        const std::string_view cell = column_at(i) < cells.size() ? cells[column_at(i)] : "";
        layout_.is_complex = layout_.is_complex || complex_parts(cell);
        has_points = has_points || cell.find('.') != nowhere;
      }
      for (const std::string_view cell : cells) {
        for (const char mark : {',', '.'}) {
          if (layout_.mark == '\0' && cell.find(mark) != nowhere &&
              !could_be_thousands(cell, mark) && number_in(cell))
            layout_.mark = mark;
        }
      }
    }
    if (name_.comma == Comma::marks_decimals) layout_.mark = ',';
    if (layout_.mark == '\0' && has_points && layout_.separator == ';')
      layout_.notes.emplace_back(
          "its points are read as decimal marks, though each could also group thousands");
  }

  void doubt_first_row() {
    if (!header_.empty() || name_.has_header) return;
    std::vector<Cells> rows;
    rows.reserve(rows_.size());
    for (const std::size_t line : rows_) rows.push_back(cells_at(line));
    if (!may_start_with_header(rows)) return;
    layout_.possible_header =
        fmt::format("line {}, {}", rows_[0] + 1, in_quotes(trimmed(lines_[rows_[0]])));
    layout_.notes.push_back(
        fmt::format("{}, is read as data, but may be a header{}; add :with-header or :no-header to "
                    "the file's name",
                    layout_.possible_header, counts_from_zero(rows[0]) ? " from pandas" : ""));
  }

  std::span<const std::string_view> lines_;
  const ArrayName& name_;
  const TableUse& use_;
  /// The names or numbers of the columns to read.
  const std::vector<std::string>& wanted_;
  /// The indices of the lines that are not empty, and of those among them that are data.
  std::vector<std::size_t> filled_;
  std::vector<std::size_t> rows_;
  /// Any line above this one that holds a number is a title.
  std::size_t below_numeric_titles_ = 0;
  std::vector<std::string> header_;
  TableLayout layout_;
};

}  // namespace

bool has_free_digits(std::string_view line) {
  const auto is_letter = [line](std::size_t at) {
    return at < line.size() && is_word(line[at]) && !is_digit(line[at]);
  };
  for (std::size_t at = line.find_first_of("0123456789"); at != nowhere;) {
    const std::size_t end = std::min(line.find_first_not_of("0123456789", at), line.size());
    const bool has_fraction = end + 1 < line.size() && line[end] == '.' && is_digit(line[end + 1]);
    const std::size_t before = at == 0 ? nowhere : line.find_last_not_of("^-[(", at - 1);
    // O.5 is a mistyped number, and time.1 a name.
    const bool is_in_name = is_letter(before) || (before != nowhere && line[before] == '.' &&
                                                  is_letter(before - 1) && is_letter(before - 2));
    if (has_fraction || !is_in_name) return true;
    at = line.find_first_of("0123456789", end);
  }
  return false;
}

bool is_empty_row(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t,;\"\x1a");
  return first == nowhere || (line[first] == '#' && !CellCursor(line.substr(first), ' ').next());
}

/// The first separator that yields several cells with a number among them, and no cell with two
/// numbers.
char separator_of(std::string_view line, Comma comma) {
  line = line.substr(0, 1 << 16);
  for (const char separator : {';', '\t', ','}) {
    const Cells cells = first_cells(line, separator);
    const bool splits = cells.size() > 1 || (!cells.empty() && line.find(separator) != nowhere &&
                                             line.find_first_of("\"(#") == nowhere);
    const auto is_value = [](std::string_view cell) {
      return is_number(cell) || marks_missing_value(cell);
    };
    if (!splits || std::none_of(cells.begin(), cells.end(), is_value) ||
        (separator == ',' && comma == Comma::marks_decimals))
      continue;
    const auto has_two_numbers = [](std::string_view cell) {
      return !is_number(cell) && numbers_among(first_cells(cell, ' ')) > 1;
    };
    if (std::any_of(cells.begin(), cells.end(), has_two_numbers)) continue;
    const bool is_indented =
        separator == '\t' && cells[0].empty() && numbers_among(cells) + 1 == cells.size();
    return is_indented ? ' ' : separator;
  }
  return ' ';
}

TableLayout layout_of(std::span<const std::string_view> lines, const ArrayName& name,
                      const TableUse& use) {
  return LayoutFinder(lines, name, use).find();
}

}  // namespace clprec
