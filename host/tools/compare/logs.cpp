#include "host/tools/compare/logs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/support/arrays/cells.hpp"
#include "host/support/arrays/line_patterns.hpp"
#include "host/support/lines.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

using LinePair = std::array<std::string_view, 2>;

std::size_t characters_between(const char* begin, const char* end) {
  return std::count_if(begin, end, [](char c) { return (c & 0xc0) != 0x80; });
}

using PiecePair = std::array<NumberScanner::Piece, 2>;

/// Calls `visit` with each pair of numbers in two lines. It stops where their text differs, since
/// later numbers need not match up, and returns the rest of each line from there.
template <class Visit>
std::optional<LinePair> pair_numbers(const LinePair& lines, const std::array<LogStyle, 2>& styles,
                                     CommaReading reading, Visit visit) {
  std::array scanners{NumberScanner(lines[0], styles[0], reading),
                      NumberScanner(lines[1], styles[1], reading)};
  for (;;) {
    const PiecePair pair{scanners[0].next(), scanners[1].next()};
    const auto& [a, b] = pair;
    if (a.text != b.text || a.number.empty() != b.number.empty()) {
      const auto [x, y] = std::mismatch(a.text.begin(), a.text.end(), b.text.begin(), b.text.end());
      return LinePair{lines[0].substr((x == a.text.end() ? a.number.data() : x) - lines[0].data()),
                      lines[1].substr((y == b.text.end() ? b.number.data() : y) - lines[1].data())};
    }
    if (a.number.empty()) return std::nullopt;
    visit(pair);
  }
}

void add_piece(const NumberScanner::Piece& piece, Numbers& numbers, PrintedDigits& printed) {
  piece.grouping == '\0' ? add_number(piece.number, numbers, printed)
                         : add_number(piece.ungrouped(), numbers, printed);
}

class LogComparer {
 public:
  LogComparer(ArrayComparison& comparison, const std::array<LogStyle, 2>& styles,
              bool keeps_integers)
      : counter(comparison.format, comparison.allowance, keeps_integers),
        trial_counter_(counter),
        styles_(styles),
        logs_(comparison.logs.emplace()) {}

  DifferenceCounter counter;
  std::array<PrintedDigits, 2> printed{};
  /// The first line that fails however its commas are read, but in which the reading changes which
  /// numbers differ.
  std::optional<std::size_t> line_read_as_list;

  void add_lines(std::size_t number, const std::array<std::optional<std::string_view>, 2>& lines) {
    if (!lines[0] || !lines[1]) return add_text_difference({number, 1}, lines[0], lines[1]);
    const std::string_view a = *lines[0];
    const LinePair both{a, *lines[1]};
    LogPlace place{number, 1};
    const char* counted = a.data();
    const auto rest =
        pair_numbers(both, styles_, reading_for(number, both), [&](const PiecePair& pair) {
          place.column += characters_between(counted, pair[0].number.data());
          counted = pair[0].number.data();
          for (const std::size_t side : {0, 1})
            add_piece(pair.at(side), numbers_.at(side), printed.at(side));
          places_.push_back(place);
          if (places_.size() == 1 << 13) flush();
        });
    if (!rest) return;
    const auto [a_rest, b_rest] = *rest;
    add_text_difference({number, 1 + characters_between(a.data(), a_rest.data())}, a_rest, b_rest);
  }

  /// Hands the numbers so far to the counter, and keeps the places of the worst.
  void flush() {
    counter.add(numbers_[0], numbers_[1]);
    std::map<std::uint64_t, LogPlace> kept;
    for (const Mismatch& one : counter.worst())
      kept[one.index] =
          one.index >= flushed_ ? places_[one.index - flushed_] : logs_.places.at(one.index);
    logs_.places = std::move(kept);
    flushed_ += places_.size();
    places_.clear();
    for (Numbers& numbers : numbers_) numbers.clear();
  }

 private:
  /// A pair of lines in one reading of their commas.
  struct Trial {
    bool text_differs = false;
    bool passes = false;
    /// How many pairs of numbers differ and have a comma within them.
    std::size_t differing_commas = 0;
  };

  Trial trial(const LinePair& lines, CommaReading reading) {
    Trial found;
    std::array<Numbers, 2> numbers;
    PrintedDigits unused;
    found.text_differs =
        pair_numbers(lines, styles_, reading, [&](const PiecePair& pair) {
          if (pair[0].number == pair[1].number && pair[0].grouping == pair[1].grouping) return;
          for (const std::size_t side : {0, 1}) add_piece(pair.at(side), numbers.at(side), unused);
          if (pair[0].number.find(',') != nowhere || pair[1].number.find(',') != nowhere)
            ++found.differing_commas;
        }).has_value();
    const std::uint64_t before = trial_counter_.mismatches();
    trial_counter_.add(numbers[0], numbers[1]);
    found.passes = !found.text_differs && trial_counter_.mismatches() == before;
    return found;
  }

  /// Tries each reading of the commas that the logs leave open. If the verdict on the line depends
  /// on that, this counts it as ambiguous and returns a reading in which it passes.
  CommaReading reading_for(std::size_t number, const LinePair& lines) {
    if (lines[0] == lines[1] || std::none_of(lines.begin(), lines.end(), has_comma_between_digits))
      return CommaReading::separates;
    const Trial as_list = trial(lines, CommaReading::separates);
    if (!as_list.passes && styles_[0].has_points && styles_[1].has_points)
      return CommaReading::separates;
    for (const auto reading : {CommaReading::marks_decimals, CommaReading::groups_thousands}) {
      const Trial other = trial(lines, reading);
      // A reading in which the numbers do not pair up is not the one that was meant.
      if (other.text_differs) continue;
      if (other.passes != as_list.passes) {
        if (logs_.ambiguous_lines++ == 0) logs_.first_ambiguous_line = number;
        return other.passes ? reading : CommaReading::separates;
      }
      if (!other.passes && !line_read_as_list && other.differing_commas > as_list.differing_commas)
        line_read_as_list = number;
    }
    return CommaReading::separates;
  }

  void add_text_difference(LogPlace place, std::optional<std::string_view> a,
                           std::optional<std::string_view> b) {
    const auto excerpt = [](std::optional<std::string_view> text) {
      return text ? std::optional(std::string(text->substr(0, 40))) : std::nullopt;
    };
    if (++logs_.differing_lines <= Differences::most_listed)
      logs_.texts.push_back({place, excerpt(a), excerpt(b)});
  }

  /// A second counter for trying a reading on one line, so that the totals do not change.
  DifferenceCounter trial_counter_;
  std::array<LogStyle, 2> styles_;
  LogDifferences& logs_;
  std::array<Numbers, 2> numbers_;
  std::vector<LogPlace> places_;
  std::uint64_t flushed_ = 0;
};

struct OpenLog {
  explicit OpenLog(const ArrayName& name) : lines(decoded(ByteSource::of_file(name.path)), "") {
    for (const std::string& suffix : name.suffixes) {
      if (suffix != "csv" && suffix != "decimal-comma")
        throw InputError(
            fmt::format("a log takes the suffix :csv or :decimal-comma, not ':{}'", suffix));
    }
    style = style_of(lines, name.comma);
  }

  /// The next line, or with patterns the next that fits one. It is valid until the next call.
  std::optional<std::string_view> next(const std::vector<std::string>& patterns) {
    for (;;) {
      ++number;
      const std::optional<std::string_view> line = lines.next();
      if (!line || patterns.empty()) return line;
      if (std::optional<std::string> masked = selected_by(patterns, *line, style))
        return selected = std::move(*masked);
    }
  }

  Lines lines;
  LogStyle style;
  std::size_t number = 0;
  std::string selected;
};

}  // namespace

ArrayComparison compare_logs(const std::array<std::string, 2>& paths, const Format* type,
                             CompareTolerance allowance, const std::vector<std::string>& patterns) {
  ArrayComparison comparison{paths, allowance, {}, type != nullptr ? type : &binary64};
  const auto open = [](const std::string& path) {
    return about_file(path, [&] { return OpenLog(parse_array_name(path)); });
  };
  std::array files{open(paths[0]), open(paths[1])};
  std::array styles{files[0].style, files[1].style};
  // Two logs of one program write their numbers alike, unless one shows otherwise.
  for (const std::size_t side : {0, 1}) {
    const LogStyle& other = files.at(1 - side).style;
    LogStyle& style = styles.at(side);
    if (style.has_points) continue;
    style.has_decimal_commas = style.has_decimal_commas || other.has_decimal_commas;
    if (style.stated == ArrayName::Comma::unstated) style.stated = other.stated;
  }
  LogComparer comparer(comparison, styles, type == nullptr);
  for (;;) {
    const std::array lines{about_file(paths[0], [&] { return files[0].next(patterns); }),
                           about_file(paths[1], [&] { return files[1].next(patterns); })};
    if (!lines[0] && !lines[1]) break;
    comparer.add_lines(files[lines[0] ? 0 : 1].number, lines);
  }
  if (!patterns.empty()) comparison.limits.insert("only the selected numbers were compared");
  comparer.flush();
  if (comparer.line_read_as_list) {
    comparison.notes.push_back(
        fmt::format("A comma between digits, as in line {}, is taken to separate two numbers. If "
                    "it marks decimals, add :decimal-comma to the logs' names.",
                    *comparer.line_read_as_list));
  }
  Resolution resolution{
      .is_whole = comparer.printed[0].are_all_whole() && comparer.printed[1].are_all_whole(),
      .may_come_from_float = true};
  for (std::size_t side = 0; side < 2; ++side)
    check_digits(paths.at(side), comparer.printed.at(side), comparison, resolution);
  comparison.differences = comparer.counter.result(resolution);
  comparison.shape = {comparison.differences.elements};
  return comparison;
}

}  // namespace clprec
