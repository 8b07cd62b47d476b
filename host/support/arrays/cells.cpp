#include "host/support/arrays/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reference/numbers/characters.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// The cell without surrounding blanks, no-break spaces or quotes.
std::string_view bare(std::string_view cell) {
  for (std::size_t size = SIZE_MAX; cell.size() < size;) {
    size = cell.size();
    while (!cell.empty() && is_blank(cell.front())) cell.remove_prefix(1);
    while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
    if (cell.starts_with("\xc2\xa0")) cell.remove_prefix(2);
    if (cell.ends_with("\xc2\xa0")) cell.remove_suffix(2);
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"')
      cell = cell.substr(1, cell.size() - 2);
  }
  return cell;
}

/// A spreadsheet's error cell, and Microsoft's 1.#INF, look like a comment but stand for a value.
bool starts_comment(std::string_view line, std::size_t at) {
  constexpr std::array errors{"#N/A",   "#DIV/0!", "#VALUE!", "#NUM!",  "#REF!",
                              "#NAME?", "#NULL!",  "#NV",     "#WERT!", "#ZAHL!"};
  return line[at] == '#' && (at == 0 || line[at - 1] != '.') &&
         std::none_of(errors.begin(), errors.end(),
                      [&](const char* e) { return line.substr(at).starts_with(e); });
}

}  // namespace

Lines::Lines(Source source) : source_(std::move(source)) {
  const std::string_view start = source_.ahead();
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    low_byte_ = start[0] == '\xff' ? 0 : 1;
  std::array<char, 3> mark{};
  source_.read(mark.data(), low_byte_ ? 2 : start.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

bool Lines::fill() {
  buffer_.erase(0, std::exchange(start_, 0));
  if (buffer_.size() > longest_line) throw InputError("a line is longer than the limit of 64 MiB");
  std::string piece(1 << 16, '\0');
  piece.resize(source_.read(piece.data(), piece.size()));
  if (low_byte_) {
    if (piece.size() % 2 != 0) throw InputError("it is UTF-16, cut short");
    for (std::size_t i = 0; i < piece.size(); i += 2) {
      const unsigned code = static_cast<unsigned char>(piece[i + *low_byte_]) |
                            static_cast<unsigned char>(piece[i + 1 - *low_byte_]) << 8;
      piece[i / 2] = code < 0x80      ? static_cast<char>(code)
                     : code == 0x2212 ? '-'
                     : code == 0xa0   ? ' '
                                      : '?';
    }
    piece.resize(piece.size() / 2);
  }
  if (std::any_of(piece.begin(), piece.end(),
                  [](char c) { return static_cast<unsigned char>(c) < 9; }))
    throw InputError(
        "it is neither text nor .npy; for raw binary, add its type to the name, as in FILE:float");
  buffer_ += piece;
  return !piece.empty();
}

std::optional<std::string_view> Lines::next() {
  std::size_t length = 0;
  const auto is_end = [this](std::size_t at) { return buffer_[at] == '\n' || buffer_[at] == '\r'; };
  // The character after the line's end is needed too, since that may be a CR before an LF.
  do {
    while (start_ + length < buffer_.size() && !is_end(start_ + length)) ++length;
  } while (start_ + length + 1 >= buffer_.size() && fill());
  if (start_ >= buffer_.size()) return std::nullopt;
  const std::string_view line = std::string_view(buffer_).substr(start_, length);
  start_ = std::min(buffer_.size(),
                    start_ + length + (buffer_.compare(start_ + length, 2, "\r\n") == 0 ? 2 : 1));
  return line;
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  bool quoted = false;
  for (std::size_t at = 0, begin = 0; at <= line.size(); ++at) {
    const bool ends = at == line.size() || (!quoted && starts_comment(line, at));
    if (!ends && line[at] == '"') quoted = !quoted;
    if (!ends && (quoted || !(separator == ' ' ? is_blank(line[at]) : line[at] == separator)))
      continue;
    if (separator != ' ' || at > begin) cells.push_back(bare(line.substr(begin, at - begin)));
    begin = at + 1;
    if (ends) break;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::optional<double> number_in(std::string_view cell) {
  if (const auto plain = whole_text_as<double>(cell)) return plain;
  if (cell.empty() || cell.size() > longest_number) return std::nullopt;
  std::string text = lower_case(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  if (text.find('x') == nowhere) {
    std::replace(text.begin(), text.end(), 'd', 'e');
    // Fortran drops the letter before an exponent of three digits.
    const std::size_t sign = text.find_last_of("+-");
    if (sign != nowhere && sign > 1 && sign + 4 == text.size() && is_digit(text[sign - 1]) &&
        text.find('.') < sign)
      text.insert(text.begin() + sign, 'e');
    if (const auto plain = whole_text_as<double>(text)) return plain;
  }
  try {
    const ParsedNumber number = parse_number(Kind::real, binary64, text);
    const double value = binary64.decode(number.bits);
    return std::isinf(value) && !number.exact ? std::nullopt : std::optional(value);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool could_be_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
         std::count_if(cell.begin(), cell.end(), is_digit) + 1 == std::ssize(cell);
}

void count_digits(std::string_view cell, ArrayInfo& info) {
  int digits = 0;
  int decimals = -1;
  for (const char c : cell) {
    if (c == 'x' || c == 'X') {  // Hex is exact.
      info.digits = 99;
      return;
    }
    if (c == 'e' || c == 'E' || c == 'd' || c == 'D') {
      info.has_exponents = true;
      decimals = -1;
      break;
    }
    decimals += c == '.' || c == ',' || (decimals >= 0 && is_digit(c)) ? 1 : 0;
    digits += is_digit(c) && (digits != 0 || c != '0') ? 1 : 0;
  }
  info.digits = std::max(info.digits, digits);
  info.decimals = std::max(info.decimals, decimals);
}

}  // namespace clprec
