#include "host/support/arrays/line_patterns.hpp"

#include <algorithm>

namespace clprec {
namespace {

std::string without_padding(std::string_view text) {
  std::string rest(text);
  std::erase_if(rest, [](char c) { return c == ' ' || c == '\t' || c == '.'; });
  return rest;
}

std::optional<std::string> masked_by(std::string_view pattern, std::string_view line,
                                     LogStyle style) {
  NumberScanner scanner(line, style, likeliest_reading(style));
  std::string masked;
  for (const char* copied = line.data();;) {
    const NumberScanner::Piece piece = scanner.next();
    const std::string words = without_padding(piece.text);
    if (!pattern.starts_with(words)) return std::nullopt;
    pattern.remove_prefix(words.size());
    if (piece.number.empty()) {
      if (!pattern.empty()) return std::nullopt;
      return masked.append(copied, line.data() + line.size());
    }
    if (pattern.starts_with(ignored_number_mark)) {
      masked.append(copied, piece.number.data()) += ignored_number_mark;
      copied = piece.number.data() + piece.number.size();
    } else if (!pattern.starts_with(compared_number_mark)) {
      return std::nullopt;
    }
    pattern.remove_prefix(1);
  }
}

}  // namespace

std::optional<std::string> selected_by(const std::vector<std::string>& patterns,
                                       std::string_view line, LogStyle style) {
  for (const std::string& pattern : patterns) {
    if (auto masked = masked_by(without_padding(pattern), line, style)) return masked;
  }
  return std::nullopt;
}

}  // namespace clprec
