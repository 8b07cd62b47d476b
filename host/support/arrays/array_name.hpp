// How a user names an array: a path, and suffixes that say how to read it. docs/arrays.md lists
// them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/support/arrays/element.hpp"

namespace clprec {

struct ArrayName {
  enum class Framing : std::uint8_t { unstated, raw, fortran };
  enum class Comma : std::uint8_t { unstated, separates, marks_decimals };

  std::string path;
  /// Every suffix, as it was written.
  std::vector<std::string> suffixes{};
  /// The suffixes that choose a part: an array of an archive, a record or a column.
  std::vector<std::string> parts{};

  // For binary files.
  const Element* element = nullptr;
  bool is_complex = false;
  Framing framing = Framing::unstated;

  // For text.
  Comma comma = Comma::unstated;
  std::optional<bool> has_header{};
  std::size_t skipped_lines = 0;
  bool skips_empty_rows = false;
};

/// The file that an array's name refers to: `a.bin` for `a.bin:float`, unless a file has the whole
/// name.
std::string array_path(const std::string& name);

ArrayName parse_array_name(const std::string& text);

}  // namespace clprec
