#include "host/support/terminal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace clprec {
namespace {

/// The length of the UTF-8 character at the start of `text`. Zero if it is invalid, a control
/// character, or one that changes the direction of text.
std::size_t harmless_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const char32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool valid =
      code >= least && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) && (code | 1) != 0xffff;
  const bool steers = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return valid && !steers ? length : 0;
}

std::size_t columns_of(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = harmless_length(text);
    out += length != 0 ? std::string(text.substr(0, length))
                       : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("+,-./:=_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string indented(std::string_view text, std::string_view indent) {
  std::string out;
  while (!text.empty()) {
    const std::string_view line = first_line(text);
    out += fmt::format("{}{}\n", indent, printable(line));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return out;
}

std::string ulp_text(std::optional<double> ulp, int decimals) {
  if (!ulp) return "-";
  if (*ulp >= std::numeric_limits<double>::max()) return ">1e308";
  return *ulp < 1e5 ? fmt::format("{:.{}f}", *ulp, decimals) : fmt::format("{:.2e}", *ulp);
}

std::vector<std::string> first_lanes(std::vector<std::string> arguments) {
  for (std::string& argument : arguments) {
    if (const std::size_t comma = argument.find(','); comma != std::string::npos)
      argument = argument.substr(0, comma) + ",...";
  }
  return arguments;
}

std::string arguments_text(std::vector<std::string> arguments) {
  for (std::string& argument : arguments) {
    if (argument.contains(',')) argument = fmt::format("({})", argument);
  }
  return fmt::format("{}", fmt::join(arguments, ", "));
}

std::string duration_text(double seconds) {
  seconds = std::clamp(seconds, 0.0, 1e12);
  const auto whole = static_cast<std::int64_t>(seconds);
  if (whole < 10) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string device_label(std::size_t device) {
  return device < 26 ? std::string(1, static_cast<char>('A' + device)) : std::to_string(device);
}

std::vector<std::string> aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      if (i + 1 < row.size()) line.append(widths[i] + 2 - columns_of(row[i]), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    lines.push_back(line + "\n");
  }
  return lines;
}

std::vector<std::string> at_most(std::vector<std::string> words, std::size_t most) {
  if (words.size() <= most) return words;
  words[most - 1] = fmt::format("and {} more", words.size() - most + 1);
  words.resize(most);
  return words;
}

std::string wrapped(std::string_view paragraph, std::string_view indent) {
  const std::size_t room = screen_columns - indent.size();
  std::string text = printable(paragraph);
  for (std::size_t start = 0; text.size() - start > room;) {
    const std::size_t blank = text.rfind(' ', start + room);
    if (blank == std::string::npos || blank < start) break;
    text[blank] = '\n';
    start = blank + 1;
  }
  return indented(text, indent);
}

std::string folded(const std::string& head, const std::vector<std::string>& words) {
  std::string out;
  std::string line = head;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (line.size() + words[i].size() + 2 > screen_columns) {
      out += line + "\n";
      line = "   ";
    }
    line += " " + words[i] + (i + 1 < words.size() ? "," : "");
  }
  return out + line + "\n";
}

}  // namespace clprec
