// The files that a user's OpenCL C includes, and how a driver finds them.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "host/includes/scanner.hpp"

namespace clprec {

inline constexpr std::size_t largest_source = std::size_t{4} << 20;

/// What follows `#word` in a line. Empty if the line is no such directive.
std::string_view after_directive(std::string_view line, std::string_view word);

/// The files that a source may include, whatever the conditions around each #include. They are
/// guarded as inputs, so the constructor and `add` throw InputError if one is an output.
class IncludedFiles {
 public:
  IncludedFiles(const std::string& path, std::string_view source,
                std::vector<std::filesystem::path> folders);

  /// Adds a file, and the files that it includes.
  void add(const std::filesystem::path& file);
  /// A hash of the files' names and texts, but not of their folders. Empty if there is no file.
  std::string digest() const;

  std::map<std::filesystem::path, std::string> texts;
  /// Files may be missing from `texts`, since only a preprocessor could read some #include, as when
  /// a macro names its file.
  bool has_unread_names = false;

 private:
  void scan(const std::filesystem::path& file, std::string_view source);

  std::vector<std::filesystem::path> folders_;
};

/// The build option " -I PATH" for a folder. Drivers do not agree on quoting, so a folder with a
/// blank, quote or backslash in its name is reached through a descriptor of this process.
std::string include_option(const std::string& folder);

}  // namespace clprec
