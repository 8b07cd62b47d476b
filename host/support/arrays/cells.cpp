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

/// A spreadsheet's error cell, Microsoft's 1.#INF and a # within a number look like a comment, but
/// stand for a value.
bool starts_comment(std::string_view line, std::size_t at) {
  constexpr std::array errors{"#N/A",   "#DIV/0!", "#VALUE!", "#NUM!",  "#REF!",
                              "#NAME?", "#NULL!",  "#NV",     "#WERT!", "#ZAHL!"};
  const bool is_in_number =
      at > 0 && (line[at - 1] == '.' || line[at - 1] == '-' ||
                 (is_digit(line[at - 1]) && line.find_first_of("0123456789.,", at + 1) == at + 1));
  return line[at] == '#' && !is_in_number &&
         std::none_of(errors.begin(), errors.end(),
                      [&](const char* e) { return line.substr(at).starts_with(e); });
}

void count_digits(std::string_view cell, PrintedDigits& printed) {
  int digits = 0;
  int decimals = -1;
  for (const char c : cell) {
    if (c == 'x' || c == 'X') {  // Hex is exact.
      printed.digits = 99;
      return;
    }
    if (c == 'e' || c == 'E' || c == 'd' || c == 'D') {
      printed.has_exponents = true;
      decimals = -1;
      break;
    }
    decimals += c == '.' || c == ',' || (decimals >= 0 && is_digit(c)) ? 1 : 0;
    digits += is_digit(c) && (digits != 0 || c != '0') ? 1 : 0;
  }
  printed.digits = std::max(printed.digits, digits);
  printed.decimals = std::max(printed.decimals, decimals);
}

/// Empty unless the cell is an integer of at most 64 bits, which zeros after a point may follow.
std::optional<WideInteger> integer_in(std::string_view cell) {
  const bool is_negative = cell.starts_with('-') || cell.starts_with("\xe2\x88\x92");
  cell.remove_prefix(std::min(cell.find_first_of("0123456789"), cell.size()));
  const bool is_hex = cell.starts_with("0x") || cell.starts_with("0X");
  std::uint64_t size = 0;
  const auto [stop, error] = std::from_chars(cell.data() + (is_hex ? 2 : 0),
                                             cell.data() + cell.size(), size, is_hex ? 16 : 10);
  const std::string_view rest = cell.substr(stop - cell.data());
  if (error != std::errc{} || (!rest.empty() && (rest.find_first_of(".,") != 0 ||
                                                 rest.find_first_not_of('0', 1) != nowhere)))
    return std::nullopt;
  return is_negative ? -WideInteger{size} : WideInteger{size};
}

}  // namespace

std::optional<std::string_view> CellCursor::next() {
  const std::size_t size = line_.size();
  if (at_ > size) return std::nullopt;
  while (at_ < size && is_blank(line_[at_]) && (separator_ == ' ' || line_[at_] != separator_))
    ++at_;
  const std::size_t begin = at_;
  std::size_t at = begin;
  if (at < size && line_[at] == '(') {
    if (const std::size_t close = line_.substr(at, longest_number).find(')'); close != nowhere)
      at += close;
  }
  const char other_separator = separator_ == ' ' ? '\t' : separator_;
  for (bool is_quoted = false; at < size; ++at) {
    const char c = line_[at];
    if (c == '"') is_quoted = !is_quoted;
    if ((c == separator_ || c == other_separator || (c == '#' && starts_comment(line_, at))) &&
        !is_quoted)
      break;
  }
  at_ = at < size && line_[at] == '#' ? size + 1 : at + 1;
  if (separator_ == ' ' && at == begin) return std::nullopt;
  return bare(line_.substr(begin, at - begin));
}

std::size_t count_cells(std::string_view line, char separator) {
  CellCursor cursor(line, separator);
  std::size_t filled = 0;
  for (std::size_t count = 1; const auto cell = cursor.next(); ++count)
    filled = cell->empty() ? filled : count;
  return filled;
}

std::vector<std::string_view> first_cells(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  CellCursor cursor(line, separator);
  for (auto cell = cursor.next(); cell && cells.size() < most_named_columns; cell = cursor.next())
    cells.push_back(*cell);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::string in_c_syntax(std::string_view cell) {
  std::string text = lower_case(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  if (text.find('x') != nowhere) return text;
  std::replace(text.begin(), text.end(), 'd', 'e');
  // Fortran drops the letter before an exponent of three digits.
  const std::size_t sign = text.find_last_of("+-");
  if (sign != nowhere && sign > 1 && sign + 4 == text.size() && is_digit(text[sign - 1]) &&
      text.find('.') < sign)
    text.insert(text.begin() + sign, 'e');
  return text;
}

std::optional<double> number_in(std::string_view cell) {
  if (cell.empty() || cell.size() > longest_number) return std::nullopt;
  if (const auto plain = whole_text_as<double>(cell)) return plain;
  if (is_word(cell[0]) && !is_digit(cell[0]) && lower_case(cell) != "snan") return std::nullopt;
  const std::string text = in_c_syntax(cell);
  if (const auto plain = whole_text_as<double>(text)) return plain;
  try {
    const ParsedNumber number = parse_number(Kind::real, binary64, text);
    const double value = binary64.decode(number.bits);
    return std::isinf(value) && !number.exact ? std::nullopt : std::optional(value);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<std::pair<std::string, std::string>> complex_parts(std::string_view cell) {
  if (cell.size() < 2 || cell.size() > longest_number) return std::nullopt;
  const bool is_enclosed = cell.front() == '(' && cell.back() == ')';
  const std::string_view inner = is_enclosed ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
  std::pair<std::string, std::string> parts;
  if (const std::size_t comma = inner.find(','); is_enclosed && comma != nowhere) {
    parts = {std::string(trimmed(inner.substr(0, comma))),
             std::string(trimmed(inner.substr(comma + 1)))};
  } else if (inner.ends_with('j') || inner.ends_with('i')) {
    // The imaginary part starts at the last sign that is not an exponent's.
    std::size_t sign = inner.find_last_of("+-");
    while (sign != nowhere && sign > 0 && std::string_view("eEpP").find(inner[sign - 1]) != nowhere)
      sign = inner.find_last_of("+-", sign - 1);
    if (sign == nowhere) sign = 0;
    std::string_view real = trimmed(inner.substr(0, sign));
    if (real.ends_with('+')) real.remove_suffix(1);  // NumPy 1.13 wrote 1+-2j.
    parts = {sign == 0 ? "0" : std::string(real),
             std::string(inner.substr(sign, inner.size() - 1 - sign))};
    if (parts.second.starts_with("+ ") || parts.second.starts_with("- ")) parts.second.erase(1, 1);
    if (parts.second.starts_with('+')) parts.second.erase(0, 1);
  }
  const auto is_part = [](const std::string& part) {
    return part.find(',') == nowhere && number_in(part);
  };
  return is_part(parts.first) && is_part(parts.second) ? std::optional(parts) : std::nullopt;
}

bool add_number(std::string_view cell, Numbers& numbers, PrintedDigits& printed) {
  const std::optional<double> value = number_in(cell);
  if (!value) return false;
  const double size = std::abs(*value);
  const auto integer = size >= 0x1p53 ? integer_in(cell) : std::nullopt;
  integer ? numbers.add_integer(*integer) : numbers.add(*value);
  count_digits(cell, printed);
  if (std::isfinite(size)) {
    // A float leaves the last 29 bits of a double's significand zero.
    const int zeros = std::countr_zero(std::bit_cast<Bits>(size));
    printed.are_all_floats = printed.are_all_floats && zeros >= 29 && size <= binary32.max();
    printed.has_long_float = printed.has_long_float || (zeros < 33 && size != std::floor(size));
  }
  return true;
}

bool could_be_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
         std::count_if(cell.begin(), cell.end(), is_digit) + 1 == std::ssize(cell);
}

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}{}'", text.substr(0, 60), text.size() > 60 ? "..." : "");
}

}  // namespace clprec
