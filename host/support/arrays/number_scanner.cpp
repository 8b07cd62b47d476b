#include "host/support/arrays/number_scanner.hpp"

#include <algorithm>

#include "host/support/arrays/cells.hpp"
#include "reference/numbers/characters.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {

LogStyle style_of(Lines& lines, ArrayName::Comma stated) {
  std::size_t bytes = 0;
  const auto wants_more = [&bytes](std::string_view line) {
    return (bytes += line.size() + 1) < 1 << 20;
  };
  LogStyle style{stated};
  for (const std::string_view line : lines.peek(wants_more)) {
    NumberScanner scanner(line, {stated}, CommaReading::separates);
    for (auto piece = scanner.next(); !piece.number.empty(); piece = scanner.next()) {
      const char mark = piece.number.find(',') != nowhere ? ',' : '.';
      if (piece.number.find(mark) != nowhere && !could_be_thousands(piece.number, mark))
        (mark == ',' ? style.has_decimal_commas : style.has_points) = true;
    }
  }
  return style;
}

bool has_comma_between_digits(std::string_view line) {
  for (std::size_t at = line.find(',', 1); at != nowhere; at = line.find(',', at + 1)) {
    if (is_digit(line[at - 1]) && at + 1 < line.size() && is_digit(line[at + 1])) return true;
  }
  return false;
}

std::string NumberScanner::Piece::ungrouped() const {
  std::string plain(number);
  std::erase(plain, grouping);
  return plain;
}

NumberScanner::Piece NumberScanner::next() {
  constexpr std::string_view blanks = " \t";
  const std::size_t begin = at_;
  std::size_t start = begin;
  while (start < line_.size() && (at_ = end_of_number(start)) == start) {
    const char c = line_[start];
    if (c == '(' || c == '[' || c == '{') ++open_brackets_;
    if ((c == ')' || c == ']' || c == '}') && open_brackets_ > 0) --open_brackets_;
    start = end_of_text(start);
  }
  std::string_view text = line_.substr(begin, start - begin);
  at_ = std::max(at_, start);
  if (begin != 0) text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  if (start < line_.size()) text = text.substr(0, text.find_last_not_of(blanks) + 1);
  const std::string_view number = line_.substr(start, at_ - start);
  // The point of "2." may belong to the number or end a sentence, so it is skipped.
  if (at(at_) == '.' && !is_digit(at(at_ + 1))) ++at_;
  return {text, number, grouping_};
}

char NumberScanner::at(std::size_t i) const {
  return i < line_.size() ? static_cast<char>(std::tolower(static_cast<unsigned char>(line_[i])))
                          : '\0';
}

bool NumberScanner::has_mark_and_digit(std::size_t i, char mark) const {
  return at(i) == mark && is_digit(at(i + 1));
}

bool NumberScanner::has_leading_zero(std::size_t body) const {
  return at(body) == '0' && is_digit(at(body + 1));
}

/// Whether the text starts as "-0,5" does. No integer is printed as -0, so the comma marks
/// decimals, unless the log has decimal points and so may print a float as -0.
bool NumberScanner::is_minus_zero_and_comma(std::size_t start, std::size_t body) const {
  return body > start && at(start) != '+' && at(body) == '0' && has_mark_and_digit(body + 1, ',') &&
         !style_.has_points;
}

std::size_t NumberScanner::end_of_text(std::size_t i) const {
  if (at(i) == '\x1b' && at(i + 1) == '[') {
    // A terminal's colour code ends with a letter, which must not be taken for the start of a word.
    return std::min(line_.find_first_not_of("0123456789;", i + 2), line_.size() - 1) + 1;
  }
  if (!is_word(at(i))) return i + 1;
  while (is_word(at(i)) || (at(i) == '.' && is_digit(at(i - 1)) && is_digit(at(i + 1)))) ++i;
  return i;
}

std::size_t NumberScanner::end_of_digits(std::size_t i, bool is_hex) const {
  while (is_digit(at(i)) || (is_hex && at(i) >= 'a' && at(i) <= 'f')) ++i;
  return i;
}

std::size_t NumberScanner::end_of_exponent(std::size_t i, bool is_hex) const {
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
  // In a hash such as 3e5f7a, "e5" is not an exponent.
  return digits == sign && is_word(at(end)) && is_digit(at(end + 1)) ? i : end;
}

/// The end of a whole number whose thousands `mark` may group.
std::size_t NumberScanner::end_of_groups(std::size_t body, char mark) const {
  std::size_t end = end_of_digits(body);
  if (end - body > 3 || at(body) == '0') return end;
  while (at(end) == mark && end_of_digits(end + 1) == end + 4) end += 4;
  return end;
}

std::size_t NumberScanner::end_of_number(std::size_t start) {
  const std::size_t body = start + (at(start) == '-' || at(start) == '+'              ? 1
                                    : line_.substr(start).starts_with("\xe2\x88\x92") ? 3
                                                                                      : 0);
  grouping_ = '\0';
  if (at(body) == 'n' || at(body) == 'i') {
    const std::size_t end = end_of_text(body);
    const std::string word = lower_case(line_.substr(body, std::min<std::size_t>(end - body, 9)));
    return word == "nan" || word == "inf" || word == "infinity" ? end : start;
  }
  if (!is_digit(at(body)) || style_.stated == ArrayName::Comma::separates)
    return end_of_plain_number(start, body);
  const bool is_open = style_.stated == ArrayName::Comma::unstated;
  const bool is_in_list = is_open && at(start - 1) == ',' && is_digit(at(start - 2));
  for (const char grouping : {',', '.'}) {
    const std::size_t end = is_in_list        ? start
                            : grouping == ',' ? end_of_thousands(start, body)
                                              : end_of_decimal_comma(start, body);
    const Piece piece{"", line_.substr(start, end - start), grouping};
    if (end == start || !number_in(piece.ungrouped())) continue;
    grouping_ = grouping;
    return end;
  }
  // In 1,05,2 and -0,75,2 the zero and the sign may matter, so they must match as text.
  const bool may_be_fraction =
      is_in_list && has_leading_zero(body) && !has_mark_and_digit(end_of_digits(body), '.');
  return may_be_fraction || is_minus_zero_and_comma(start, body) ? start
                                                                 : end_of_plain_number(start, body);
}

std::size_t NumberScanner::end_of_plain_number(std::size_t start, std::size_t body) const {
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
  // Hex without an exponent is taken for an address or a mask, and so counts as text.
  return (is_hex && whole == end) || !number_in(line_.substr(start, whole - start)) ? start : whole;
}

std::size_t NumberScanner::end_of_thousands(std::size_t start, std::size_t body) const {
  if (reading_ != CommaReading::groups_thousands || style_.has_decimal_commas ||
      style_.stated != ArrayName::Comma::unstated)
    return start;
  std::size_t end = end_of_groups(body, ',');
  if (end == end_of_digits(body)) return start;
  if (has_mark_and_digit(end, '.')) end = end_of_digits(end + 1);
  return has_mark_and_digit(end, ',') || has_mark_and_digit(end, '.') ? start : end;
}

/// Where commas mark decimals, points may group thousands, as in 1.234,5.
std::size_t NumberScanner::end_of_decimal_comma(std::size_t start, std::size_t body) const {
  const bool is_stated = style_.stated == ArrayName::Comma::marks_decimals;
  const bool is_known = is_stated || (style_.has_decimal_commas && !style_.has_points);
  const std::size_t comma = style_.has_points ? end_of_digits(body) : end_of_groups(body, '.');
  if (!has_mark_and_digit(comma, ',')) {
    const bool is_grouped = is_known && comma > end_of_digits(body) &&
                            !has_mark_and_digit(comma, '.') && end_of_exponent(comma) == comma;
    return is_grouped ? comma : start;
  }
  const std::size_t fraction = end_of_digits(comma + 1);
  const std::size_t end = end_of_exponent(fraction);
  if (has_mark_and_digit(end, '.')) return start;
  if (is_stated) return end;
  if (has_mark_and_digit(end, ',') || has_leading_zero(body)) return start;
  // No program prints the second number of a list as 05 or as 25e-03.
  const bool is_unlike_list = has_leading_zero(comma + 1) || is_minus_zero_and_comma(start, body) ||
                              (end > fraction && fraction - comma > 2);
  // Within brackets, as in f(1,2), any log may have a list.
  const bool is_settled = open_brackets_ == 0 && (is_known || is_unlike_list);
  return is_settled || reading_ == CommaReading::marks_decimals ? end : start;
}

}  // namespace clprec
