// Text and CSV. The first lines settle the separator, the decimal mark and the header.
#include <algorithm>
#include <deque>

#include "host/support/arrays/cells.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

using Cells = std::vector<std::string_view>;
using Comma = TextOptions::Comma;

constexpr std::size_t lines_to_sniff = 1000;
constexpr std::size_t bytes_to_sniff = 1 << 20;

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

std::size_t numbers_among(const Cells& cells) {
  return std::count_if(cells.begin(), cells.end(),
                       [](std::string_view cell) { return number_in(cell).has_value(); });
}

/// The first that yields several cells with a number among them, and no cell with two numbers.
char separator_of(std::string_view line, Comma comma) {
  for (const char separator : {';', '\t', ','}) {
    const Cells cells = cells_of(line, separator);
    const bool splits = cells.size() > 1 || (!cells.empty() && line.find(separator) != nowhere &&
                                             line.find('"') == nowhere);
    if (!splits || numbers_among(cells) == 0 ||
        (separator == ',' && comma == Comma::marks_decimals))
      continue;
    if (std::none_of(cells.begin(), cells.end(),
                     [](std::string_view cell) { return numbers_among(cells_of(cell, ' ')) > 1; }))
      return separator == '\t' && numbers_among(cells) == cells_of(line, ' ').size() &&
                     cells[0].empty()
                 ? ' '
                 : separator;
  }
  return ' ';
}

/// A word that is no number, nor a slip of the pen away from one, nor a mark for a missing one.
bool is_label(std::string_view cell) {
  const std::string word = lower_case(cell.substr(0, 8));
  if (word == "na" || word == "n/a" || word == "null" || word == "none") return false;
  return cell.empty() ||
         (!number_in(cell) && std::string_view("0123456789+-.#*\xe2").find(cell[0]) == nowhere);
}

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}{}'", text.substr(0, 60), text.size() > 60 ? "..." : "");
}

class TextReader : public ArrayReader {
 public:
  TextReader(Source source, TextOptions options)
      : lines_(std::move(source)), options_(std::move(options)) {
    for (std::size_t bytes = 0;
         early_.size() < lines_to_sniff && (bytes < bytes_to_sniff || early_.size() < 3);) {
      const auto line = lines_.next();
      if (!line) break;
      bytes += early_.emplace_back(*line).size();
    }
    sniff();
  }

  std::size_t read(std::span<double> values) override {
    std::size_t count = 0;
    while (count < values.size() && (next_ < wanted_.size() || next_row()))
      values[count++] = value_of(cells_[wanted_[next_++]]);
    info.shape = wanted_.size() == 1 ? std::vector{rows_} : std::vector{rows_, wanted_.size()};
    return count;
  }

 private:
  [[noreturn]] void fail(const std::string& message) const {
    throw InputError(fmt::format("line {}: {}", number_, message));
  }

  /// The indices of the lines read so far that are neither blank nor a comment.
  std::vector<std::size_t> filled_lines() const {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < early_.size(); ++i) {
      if (early_[i].find_first_not_of(" \t,;\"") != nowhere && !cells_of(early_[i], ' ').empty())
        places.push_back(i);
    }
    return places;
  }

  void sniff() {
    const std::vector<std::size_t> filled = filled_lines();
    if (filled.empty()) throw InputError("it holds no numbers");
    // A line from the middle is data, whatever stands above and below.
    const std::string& sample =
        early_[filled[filled.size() < 20 ? filled.size() - 1 : filled.size() / 2]];
    separator_ = separator_of(sample, options_.comma);
    for (const std::size_t i : filled) {
      if (separator_ == ' ' && numbers_among(cells_of(early_[i], ',')) == 2 &&
          cells_of(early_[i], ' ').size() == 1)
        separator_ = separator_of(early_[i], options_.comma);
    }
    auto first = std::find_if(filled.begin(), filled.end(), [&](std::size_t i) {
      return is_data(early_[i], cells_of(sample, separator_));
    });
    if (first == filled.end())
      throw InputError(fmt::format("it holds no numbers, but lines like {}", in_quotes(sample)));
    if (separator_ == ',')
      settle_comma({first, filled.end()}, first == filled.begin() ? nullptr : &early_[first[-1]]);
    width_ = cells_of(early_[*first], separator_).size();
    for (auto line = first; line != filled.end(); ++line)
      note_marks(cells_of(early_[*line], separator_));
    if (options_.comma == Comma::marks_decimals) mark_ = ',';
    read_header(*first);
    choose_columns();
  }

  /// Titles and headers start with a word, and hold fewer numbers than data does, or other cells.
  bool is_data(std::string_view line, const Cells& sample) const {
    const Cells cells = cells_of(line, separator_);
    if (cells.empty() ||
        (cells[0].empty() && !sample.empty() && !sample[0].empty() && is_pandas_header(cells)))
      return false;
    if (cells.size() == sample.size() && numbers_among(cells) != 0) return true;
    return !is_label(cells[0]) &&
           (cells.size() == sample.size() || numbers_among(cells) == cells.size());
  }

  /// Without names, pandas numbers the columns after its index.
  static bool is_pandas_header(const Cells& cells) {
    for (std::size_t i = 1; i < cells.size(); ++i) {
      if (cells[i] != std::to_string(i - 1)) return false;
    }
    return true;
  }

  /// Lines like 1,5 are one number or two.
  void settle_comma(std::span<const std::size_t> data, const std::string* header) {
    if (options_.comma == Comma::separates) return;
    bool is_decimal = false;
    for (const std::size_t i : data) {
      const Cells words = cells_of(early_[i], ' ');
      const Cells cells = cells_of(early_[i], ',');
      if (words.size() != 1 || !number_in(words[0]) || words[0].find('.') != nowhere ||
          words[0].ends_with(','))
        return;
      is_decimal = is_decimal || cells.size() == 1 || (cells[1].size() > 1 && cells[1][0] == '0');
    }
    const std::size_t names = header != nullptr ? cells_of(*header, ',').size() : 0;
    if (names == 2) return;
    number_ = data[0] + 1;
    if (!is_decimal) {
      fail(
          fmt::format("{} could be two numbers, or one with a decimal comma; add :csv or "
                      ":decimal-comma to the file's name",
                      in_quotes(trimmed(early_[data[0]]))));
    }
    separator_ = ' ';
  }

  void read_header(std::size_t first) {
    for (std::size_t i = first; i-- > 0;) {
      std::string_view line = trimmed(early_[i]);
      const bool is_comment = line.starts_with('#');
      line.remove_prefix(is_comment ? 1 : 0);
      Cells cells = cells_of(line, separator_);
      if (cells.empty() || line.starts_with("sep=")) continue;
      if (width_ == 1 && !is_comment && separator_ == ' ') cells = {cells_of(line, '\0').front()};
      // The first row may end in empty cells.
      if (header_.empty() && !is_comment && separator_ != ' ' &&
          std::count(early_[first].begin(), early_[first].end(), separator_) + 1 ==
              std::ssize(cells))
        width_ = cells.size();
      const bool names_wanted = std::all_of(
          options_.columns.begin(), options_.columns.end(), [&](const std::string& name) {
            return std::count(cells.begin(), cells.end(), name) != 0;
          });
      const bool is_header =
          header_.empty() && cells.size() == width_ && (!is_comment || names_wanted);
      if (is_header) header_.assign(cells.begin(), cells.end());
      if (!is_comment && info.notes.size() < 4)
        info.notes.insert(info.notes.begin(),
                          fmt::format("line {}, {}, is taken for a {}", i + 1, in_quotes(line),
                                      is_header ? "header" : "title"));
    }
    early_.erase(early_.begin(), early_.begin() + first);
    number_ = first;
  }

  void choose_columns() {
    if (header_.empty() && options_.needs_header)
      throw InputError(
          fmt::format("':{}' is no type, and the file has no header in which it could be a column",
                      options_.columns[0]));
    for (std::size_t i = 0; !header_.empty() && i < options_.columns.size(); ++i) {
      std::string name = options_.columns[i];
      const auto alike =
          std::find_if(header_.begin(), header_.end(),
                       [&name](const std::string& h) { return lower_case(h) == lower_case(name); });
      const bool is_taken =
          alike != header_.end() &&
          std::count(options_.columns.begin(), options_.columns.end(), *alike) != 0;
      if (alike != header_.end() && !is_taken &&
          std::count(header_.begin(), header_.end(), name) == 0)
        name = *alike;
      const std::size_t count = std::count(header_.begin(), header_.end(), name);
      if (count == 0 && width_ == 1 && options_.columns.size() == 1 && !options_.needs_header)
        break;
      if (count != 1)
        throw InputError(fmt::format("its header has {} named '{}': {}",
                                     count == 0 ? "no column" : "several columns", name,
                                     in_quotes(fmt::format("{}", fmt::join(header_, ", ")))));
      wanted_.push_back(std::find(header_.begin(), header_.end(), name) - header_.begin());
    }
    if (wanted_.empty()) {
      const bool has_index = width_ > 1 && !header_.empty() && header_[0].empty();
      if (has_index)
        info.notes.emplace_back("the first column has no name, and is taken for an index");
      for (std::size_t i = has_index ? 1 : 0; i < width_; ++i) wanted_.push_back(i);
    }
    for (std::size_t i = 0; !header_.empty() && i < wanted_.size(); ++i)
      info.names.push_back(header_[wanted_[i]]);
    next_ = wanted_.size();
  }

  /// Takes the decimal mark from any number that leaves no doubt.
  void note_marks(const Cells& cells) {
    for (const std::string_view cell : cells) {
      for (const char mark : {',', '.'}) {
        if (mark_ == '\0' && cell.find(mark) != nowhere && !could_be_thousands(cell, mark) &&
            number_in(cell))
          mark_ = mark;
      }
    }
  }

  bool next_row() {
    for (cells_.clear(); cells_.empty();) {
      if (!early_.empty()) line_ = std::move(early_.front());
      const auto line = early_.empty() ? lines_.next() : std::optional<std::string_view>(line_);
      if (!early_.empty()) early_.pop_front();
      if (!line) return false;
      ++number_;
      if (line->find_first_not_of(" \t,;\"\x1a") != nowhere) split_cells(*line, separator_, cells_);
    }
    if (cells_.size() != width_)
      fail(
          fmt::format("it has {} value(s), but the table has {} column(s)", cells_.size(), width_));
    ++rows_;
    next_ = 0;
    return true;
  }

  double value_of(std::string_view cell) {
    const std::optional<double> value = number_in(cell);
    const bool has_comma = cell.find(',') != nowhere;
    if (cell.empty()) fail("a cell is empty; write nan for a missing value");
    if (!value) {
      fail(fmt::format("{} is not a number that a double holds{}", in_quotes(cell),
                       has_comma || std::count(cell.begin(), cell.end(), '.') > 1
                           ? "; leave out marks between thousands"
                       : header_.size() > 1 && options_.columns.empty()
                           ? "; FILE:NAME reads one column"
                           : ""));
    }
    const char mark = has_comma ? ',' : cell.find('.') != nowhere ? '.' : '\0';
    if (mark != '\0' && mark != mark_ &&
        (mark_ != '\0' || (has_comma && could_be_thousands(cell, mark)))) {
      fail(mark_ == '\0' ? fmt::format("in {} the comma could mark decimals or thousands; add "
                                       ":decimal-comma to the file's name, or leave it out",
                                       in_quotes(cell))
                         : fmt::format("{} has a '{}', but the file's decimal mark is '{}'",
                                       in_quotes(cell), mark, mark_));
    }
    count_digits(cell, info);
    return *value;
  }

  Lines lines_;
  TextOptions options_;
  /// Read for the sniffing, and not yet used.
  std::deque<std::string> early_;
  char separator_ = ' ';
  /// Zero while it is unknown.
  char mark_ = '\0';
  std::size_t width_ = 0;
  std::vector<std::string> header_;
  std::vector<std::size_t> wanted_;

  std::size_t number_ = 0;
  std::size_t rows_ = 0;
  std::string line_;
  Cells cells_;
  /// The place in `wanted_` of the next value.
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<ArrayReader> text_reader(Source source, TextOptions options) {
  return std::make_unique<TextReader>(std::move(source), std::move(options));
}

}  // namespace clprec
