#include "host/report/reproducer/c_template.hpp"

#include "host/support/terminal.hpp"
#include "kernels/sources.hpp"

namespace clprec {

std::string filled_template(TemplateParts parts) {
  parts.insert({{"OTHER_VALUES", ""}, {"PREPARE", ""}, {"COLLECT", ""}});
  std::string program;
  // The template's text and the names of its parts alternate, parted by '@'.
  std::string_view rest = kernels::reproducer;
  for (bool is_name = false; !rest.empty(); is_name = !is_name) {
    const std::string_view piece = rest.substr(0, rest.find('@'));
    program += is_name ? parts.at(std::string(piece)) : piece;
    rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
  }
  return program;
}

std::string in_comment(const std::string& line) {
  std::string text;
  for (const char c : printable(line)) {
    const std::string pair{text.empty() ? ' ' : text.back(), c};
    if (pair == "*/" || pair == "/*" || pair == "??") text += ' ';
    text += c;
  }
  return text;
}

}  // namespace clprec
