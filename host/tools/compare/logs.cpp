#include "host/tools/compare/logs.hpp"

#include <algorithm>

#include "host/support/arrays/cells.hpp"
#include "host/support/lines.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/characters.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

constexpr std::string_view blanks = " \t";

/// Finds the numbers in a line. Digits that end a name, as in x86, or that are part of a version,
/// as in 1.2.3, are text.
class NumberScanner {
 public:
  explicit NumberScanner(std::string_view line) : line_(line) {}

  /// The text before the next number, and that number, which is empty at the line's end. Blanks
  /// beside a number may be padding, so there any run of them counts as none.
  std::pair<std::string_view, std::string_view> next() {
    const std::size_t begin = at_;
    std::size_t start = begin;
    while (start < line_.size() && (at_ = end_of_number(start)) == start)
      start = end_of_text(start);
    std::string_view text = line_.substr(begin, start - begin);
    at_ = std::max(at_, start);
    if (begin != 0) text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    if (start < line_.size()) text = text.substr(0, text.find_last_not_of(blanks) + 1);
    const std::string_view number = line_.substr(start, at_ - start);
    // The point of "2." may be the number's or the sentence's.
    if (at(at_) == '.' && !is_digit(at(at_ + 1))) ++at_;
    return {text, number};
  }

 private:
  char at(std::size_t i) const {
    return i < line_.size() ? static_cast<char>(std::tolower(static_cast<unsigned char>(line_[i])))
                            : '\0';
  }

  std::size_t end_of_text(std::size_t i) const {
    if (!is_word(at(i))) return i + 1;
    while (is_word(at(i)) || (at(i) == '.' && is_digit(at(i - 1)) && is_digit(at(i + 1)))) ++i;
    return i;
  }

  std::size_t end_of_digits(std::size_t i, bool is_hex) const {
    while (is_digit(at(i)) || (is_hex && at(i) >= 'a' && at(i) <= 'f')) ++i;
    return i;
  }

  /// `start` if no number starts there.
  std::size_t end_of_number(std::size_t start) const {
    const std::size_t body = start + (at(start) == '-' || at(start) == '+'              ? 1
                                      : line_.substr(start).starts_with("\xe2\x88\x92") ? 3
                                                                                        : 0);
    if (at(body) == 'n' || at(body) == 'i') {
      const std::size_t end = end_of_text(body);
      const std::string word = lower_case(line_.substr(body, std::min<std::size_t>(end - body, 9)));
      return word == "nan" || word == "inf" || word == "infinity" ? end : start;
    }
    const bool is_hex = at(body) == '0' && at(body + 1) == 'x';
    const std::size_t digits = body + (is_hex ? 2 : 0);
    std::size_t end = end_of_digits(digits, is_hex);
    const bool has_whole_part = end > digits;
    // A point after a word or after another point starts no number.
    if (at(end) == '.' &&
        (has_whole_part || end == 0 || (at(end - 1) != '.' && !is_word(at(end - 1))))) {
      const std::size_t fraction = end_of_digits(end + 1, is_hex);
      if (fraction > end + 1 || (has_whole_part && end_of_exponent(fraction, is_hex) > fraction))
        end = fraction;
    }
    if (end == digits || (at(end) == '.' && is_digit(at(end + 1)))) return start;
    const std::size_t whole = end_of_exponent(end, is_hex);
    // Hex without an exponent is an address or a mask.
    return (is_hex && whole == end) || !number_in(line_.substr(start, whole - start)) ? start
                                                                                      : whole;
  }

  std::size_t end_of_exponent(std::size_t i, bool is_hex) const {
    const bool has_letter = is_hex ? at(i) == 'p' : at(i) == 'e' || at(i) == 'd';
    const std::size_t sign = i + (has_letter ? 1 : 0);
    const std::size_t digits = sign + (at(sign) == '-' || at(sign) == '+' ? 1 : 0);
    const std::size_t end = end_of_digits(digits, false);
    // Fortran drops the letter before an exponent of three digits, as in 0.1234-101.
    const bool is_of_fortran = !has_letter && !is_hex && digits > sign && end - digits == 3 &&
                               at(digits) != '0' && at(end) != '.' && i >= 4 &&
                               at(line_.find_last_not_of("0123456789", i - 1)) == '.' &&
                               end_of_digits(i - 3, false) == i;
    if (is_of_fortran) return end;
    if (!has_letter || end == digits) return i;
    // 3e5f7a is a hash.
    return digits == sign && is_word(at(end)) && is_digit(at(end + 1)) ? i : end;
  }

  std::string_view line_;
  std::size_t at_ = 0;
};

std::size_t characters_between(const char* begin, const char* end) {
  return std::count_if(begin, end, [](char c) { return (c & 0xc0) != 0x80; });
}

class LogComparer {
 public:
  LogComparer(ArrayComparison& comparison, bool keeps_integers)
      : counter(comparison.format, comparison.allowance, keeps_integers),
        logs_(comparison.logs.emplace()) {}

  DifferenceCounter counter;
  std::array<PrintedDigits, 2> printed{};

  /// Nothing after the first difference of text in a line is compared, since it need not match up.
  void add_lines(std::size_t number, const std::array<std::optional<std::string_view>, 2>& lines) {
    if (!lines[0] || !lines[1]) return add_text_difference({number, 1}, lines[0], lines[1]);
    const std::string_view a = *lines[0];
    const std::string_view b = *lines[1];
    std::array scanners{NumberScanner(a), NumberScanner(b)};
    LogPlace place{number, 1};
    for (const char* counted = a.data();;) {
      const auto [a_text, a_number] = scanners[0].next();
      const auto [b_text, b_number] = scanners[1].next();
      if (a_text != b_text || a_number.empty() != b_number.empty()) {
        const auto [x, y] =
            std::mismatch(a_text.begin(), a_text.end(), b_text.begin(), b_text.end());
        const char* from_a = x == a_text.end() ? a_number.data() : x;
        const char* from_b = y == b_text.end() ? b_number.data() : y;
        return add_text_difference({number, 1 + characters_between(a.data(), from_a)},
                                   a.substr(from_a - a.data()), b.substr(from_b - b.data()));
      }
      if (a_number.empty()) return;
      place.column += characters_between(counted, a_number.data());
      counted = a_number.data();
      add_number(a_number, numbers_[0], printed[0]);
      add_number(b_number, numbers_[1], printed[1]);
      places_.push_back(place);
      if (places_.size() == 1 << 13) flush();
    }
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
  void add_text_difference(LogPlace place, std::optional<std::string_view> a,
                           std::optional<std::string_view> b) {
    const auto excerpt = [](std::optional<std::string_view> text) {
      return text ? std::optional(std::string(text->substr(0, 40))) : std::nullopt;
    };
    if (++logs_.differing_lines <= Differences::most_listed)
      logs_.texts.push_back({place, excerpt(a), excerpt(b)});
  }

  LogDifferences& logs_;
  std::array<Numbers, 2> numbers_;
  std::vector<LogPlace> places_;
  std::uint64_t flushed_ = 0;
};

}  // namespace

ArrayComparison compare_logs(const std::array<std::string, 2>& paths, const Format* type,
                             CompareTolerance allowance) {
  ArrayComparison comparison{paths, allowance, {}, type != nullptr ? type : &binary64};
  const auto open = [](const std::string& path) {
    return about_file(path, [&] { return Lines(decoded(ByteSource::of_file(path)), ""); });
  };
  std::array files{open(paths[0]), open(paths[1])};
  LogComparer comparer(comparison, type == nullptr);
  for (std::size_t number = 1;; ++number) {
    const std::array lines{about_file(paths[0], [&] { return files[0].next(); }),
                           about_file(paths[1], [&] { return files[1].next(); })};
    if (!lines[0] && !lines[1]) break;
    comparer.add_lines(number, lines);
  }
  comparer.flush();
  Resolution resolution{.is_whole = comparer.printed[0].are_all_whole() &&
                                    comparer.printed[1].are_all_whole()};
  for (std::size_t side = 0; side < 2; ++side)
    check_digits(paths.at(side), comparer.printed.at(side), comparison, resolution);
  comparison.differences = comparer.counter.result(resolution);
  comparison.shape = {comparison.differences.elements};
  return comparison;
}

}  // namespace clprec
