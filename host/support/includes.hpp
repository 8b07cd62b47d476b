// The files that a user's OpenCL C includes, and how a driver finds them.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace clprec {

inline constexpr std::size_t largest_included_file = std::size_t{16} << 20;

/// What follows `#word` in a line. Empty if the line is no such directive.
std::string_view after_directive(std::string_view line, std::string_view word);

/// The file that a line of `file` includes, from beside `file` or from one of `folders`. Empty if
/// the line includes none that exists.
std::filesystem::path included_by(const std::filesystem::path& file, std::string_view line,
                                  const std::vector<std::filesystem::path>& folders);

struct IncludedFiles {
  /// The text of each file that may be included, whatever the conditions around its #include.
  std::map<std::filesystem::path, std::string> texts;
  /// Every #include names a file that was found and read.
  bool is_complete = true;
};

/// Also guards the files as inputs. Throws InputError if one is an output.
IncludedFiles read_included_files(const std::string& path, std::string_view source,
                                  std::vector<std::filesystem::path> folders);

/// The build option " -I PATH" for a folder. Drivers do not agree on quoting, so a folder with a
/// blank, quote or backslash in its name is reached through a descriptor of this process.
std::string include_option(const std::string& folder);

}  // namespace clprec
