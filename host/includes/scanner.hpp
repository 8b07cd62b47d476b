// The one scanner for #include, which needs no preprocessor and so ignores every #if.
#pragma once

#include <filesystem>
#include <vector>

namespace clprec {

inline constexpr std::size_t largest_included_file = std::size_t{16} << 20;

/// A line that has "include" somewhere after a #.
struct Include {
  /// The line starts as #include "NAME" or #include <NAME>. Otherwise it takes a preprocessor to
  /// know what it includes: a macro may name the file, or the line may be a comment.
  bool is_plain = false;
  /// The part of the text between the quotes or brackets. Empty if there are none.
  std::string_view name;
  /// Each existing file that it may name, since drivers do not agree on the order of the folders.
  std::vector<std::filesystem::path> files;
};

/// The includes of a text that lies in `own_folder`, which is searched before `folders`.
std::vector<Include> find_includes(std::string_view text, const std::filesystem::path& own_folder,
                                   std::vector<std::filesystem::path> folders);

}  // namespace clprec
