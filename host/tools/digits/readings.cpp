#include "host/tools/digits/readings.hpp"

#include <algorithm>
#include <map>

#include "host/support/arrays/cells.hpp"
#include "host/support/arrays/formats.hpp"
#include "host/support/arrays/number_scanner.hpp"
#include "host/support/lines.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

constexpr std::size_t most_text_bytes = std::size_t{256} << 20;

OutputReading read_printed(const std::string& name, const ArrayName& file) {
  OutputReading reading{name};
  Lines lines(limited(decoded(ByteSource::of_file(file.path)), most_text_bytes),
              "; give raw numbers their type, as in result.bin:float");
  const LogStyle style = style_of(lines, file.comma);
  Numbers numbers;
  while (const std::optional<std::string_view> text = lines.next()) {
    PrintedLine line{std::string(*text), "", numbers.size(), 0};
    NumberScanner scanner(*text, style, likeliest_reading(style));
    for (;;) {
      const NumberScanner::Piece piece = scanner.next();
      std::ranges::remove_copy_if(piece.text, std::back_inserter(line.words),
                                  [](char c) { return c == ' ' || c == '\t'; });
      if (piece.number.empty()) break;
      line.words += '\0';
      const std::size_t begin = piece.number.data() - text->data();
      PrintedNumber number{reading.lines.size(), begin, begin + piece.number.size(), {}};
      add_number(piece.ungrouped(), numbers, number.printed);
      reading.numbers.push_back(number);
    }
    line.end = numbers.size();
    reading.lines.push_back(std::move(line));
  }
  reading.values = std::move(numbers.values);
  return reading;
}

/// Whether the texts differ at most in where their lines break, as NumPy's do when numbers grow.
bool have_same_words(const OutputReading& a, const OutputReading& b) {
  const auto all_words = [](const OutputReading& reading) {
    std::string words;
    for (const PrintedLine& line : reading.lines) words += line.words;
    return words;
  };
  return all_words(a) == all_words(b);
}

/// How many lines at the start have the same words and the same counts in them.
std::size_t common_start(const OutputReading& a, const OutputReading& b) {
  std::size_t line = 0;
  for (; line < std::min(a.lines.size(), b.lines.size()); ++line) {
    if (a.lines[line].words != b.lines[line].words) break;
    for (std::size_t i = a.lines[line].first; i < a.lines[line].end; ++i) {
      if (is_count(a.numbers[i].printed) && a.values[i] != b.values[i]) return line;
    }
  }
  return line;
}

}  // namespace

double printed_unit(double value, const PrintedDigits& printed) {
  const double of_decimals = printed.has_exponents ? 0 : std::pow(10.0, -printed.decimals);
  if (printed.digits == 99 || !std::isfinite(value)) return 0;
  if (value == 0) return of_decimals;
  return std::max(of_decimals,
                  std::pow(10.0, std::floor(std::log10(std::abs(value))) + 1 - printed.digits));
}

bool is_array_file(const std::string& name) {
  const ArrayName file = parse_array_name(name);
  const std::string start = os::first_bytes(file.path, npy_magic.size());
  return start == npy_magic || start.starts_with(npz_magic) ||
         std::ranges::any_of(file.suffixes, [](const std::string& suffix) {
           return suffix != "csv" && suffix != "decimal-comma";
         });
}

OutputReading read_output(const std::string& name, const std::string& file, bool as_array) {
  if (!as_array)
    return about_file(name, [&] { return read_printed(name, parse_array_name(file)); });
  Array array = load_array(file);
  return {name, std::move(array.values), std::move(array.info)};
}

/// Lines with the same words pair up in order, if both runs have equally many. Otherwise it is not
/// known which are the extra ones, so only those in the common start pair up.
PairedNumbers paired_with(const OutputReading& first, const OutputReading& other) {
  PairedNumbers paired;
  const bool has_arrays = first.array || other.array;
  if (has_arrays ? first.values.size() == other.values.size() : have_same_words(first, other))
    return paired;
  paired.partners.assign(first.values.size(), PairedNumbers::unpaired);
  if (has_arrays) return paired;
  std::map<std::string_view, std::array<std::vector<std::size_t>, 2>> by_words;
  for (std::size_t i = 0; i < first.lines.size(); ++i)
    by_words[first.lines[i].words][0].push_back(i);
  for (std::size_t i = 0; i < other.lines.size(); ++i)
    by_words[other.lines[i].words][1].push_back(i);
  const std::size_t start = common_start(first, other);
  for (const auto& [words, lines] : by_words) {
    const auto& [ours, theirs] = lines;
    std::size_t n = 0;
    for (; n < ours.size() && (ours.size() == theirs.size() || ours[n] < start); ++n) {
      const PrintedLine& line = first.lines[ours[n]];
      for (std::size_t i = line.first; i < line.end; ++i)
        paired.partners[i] = other.lines[theirs[n]].first + i - line.first;
    }
    if (words.empty()) continue;
    paired.lost_lines.insert(paired.lost_lines.end(), ours.begin() + n, ours.end());
    paired.new_lines.insert(paired.new_lines.end(), theirs.begin() + n, theirs.end());
  }
  std::ranges::sort(paired.lost_lines);
  std::ranges::sort(paired.new_lines);
  return paired;
}

}  // namespace clprec
