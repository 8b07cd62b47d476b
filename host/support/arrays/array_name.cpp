#include "host/support/arrays/array_name.hpp"

#include <algorithm>
#include <filesystem>

#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

/// Stores `suffix` in the name if it is a keyword, and returns whether it is. Some words are
/// keywords only beside a type, since they could also name a column.
bool apply_keyword(const std::string& suffix, ArrayName& name) {
  const bool is_binary = name.element != nullptr;
  const auto skipped =
      suffix.starts_with("skip=") ? whole_text_as<std::size_t>(suffix.substr(5)) : std::nullopt;
  if (suffix == "csv" || suffix == "decimal-comma") {
    name.comma = suffix == "csv" ? ArrayName::Comma::separates : ArrayName::Comma::marks_decimals;
  } else if (suffix == "with-header" || suffix == "no-header") {
    name.has_header = suffix == "with-header";
  } else if (suffix == "skip-empty") {
    name.skips_empty_rows = true;
  } else if (skipped) {
    name.skipped_lines = *skipped;
  } else if (is_binary && (suffix == "raw" || suffix == "fortran")) {
    name.framing = suffix == "raw" ? ArrayName::Framing::raw : ArrayName::Framing::fortran;
  } else if (is_binary && suffix == "complex") {
    name.is_complex = true;
  } else {
    return is_binary && suffix == name.element->name;
  }
  return true;
}

}  // namespace

std::string array_path(const std::string& name) {
  std::error_code error;
  for (std::size_t end = name.size(); end != std::string::npos && end > 0;
       end = name.rfind(':', end - 1)) {
    if (std::filesystem::exists(name.substr(0, end), error)) return name.substr(0, end);
  }
  return name.substr(0, name.find(':', name.rfind('/') + 1));
}

ArrayName parse_array_name(const std::string& text) {
  ArrayName name{array_path(text)};
  for (const char c : text.substr(name.path.size()))
    c == ':' ? name.suffixes.emplace_back() : name.suffixes.back() += c;
  std::erase(name.suffixes, "");
  for (const std::string& suffix : name.suffixes) {
    if (const Element* element = find_element(suffix)) name.element = element;
  }
  for (const std::string& suffix : name.suffixes) {
    if (!apply_keyword(suffix, name)) name.parts.push_back(suffix);
  }
  return name;
}

}  // namespace clprec
