// A user's OpenCL C with its includes and macros expanded, and the way back to the user's lines.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "host/support/build_options.hpp"
#include "host/support/includes.hpp"

namespace clprec {

struct UserSource {
  std::string path;
  std::string text;
  /// The last of their include folders is the folder of `path`.
  BuildOptions options{};
  /// The value of each macro on the device, or nothing for a macro that it does not define.
  std::map<std::string, std::optional<std::string>> device_macros{};
  /// For each operator such as __has_builtin that the conditions use: the names that the device
  /// has.
  std::map<std::string, std::set<std::string>> device_features{};
  /// For an included file's path, the path of a file to read in its place.
  std::map<std::string, std::string> stand_ins{};
  /// The file as it was saved, of which `text` is the decoding. Empty if no file was read.
  std::string bytes{};

  /// The text, after a directive that makes a compiler's messages name the user's file.
  std::string named_text() const;
};

/// Throws InputError.
UserSource read_source(const std::string& path, BuildOptions options);

/// What any #if, #ifdef or #elif in a source tests, directly or through macros.
struct Conditions {
  Conditions(const std::string& source, const IncludedFiles& included);

  /// The tested macros, with every name that one ## can make of them.
  std::set<std::string> names;
  /// The operators that ask the compiler about a name, such as __has_builtin.
  std::set<std::string> feature_tests;
};

struct SourceLine {
  std::string file;
  std::size_t number = 0;

  bool operator==(const SourceLine&) const = default;
  bool operator<(const SourceLine& other) const {
    return std::tie(file, number) < std::tie(other.file, other.number);
  }
};

/// OpenCL's own macros, such as FLT_MAX, stay as they are, so any driver can build `text`.
class Preprocessed {
 public:
  /// Throws ClangFailure.
  explicit Preprocessed(const UserSource& source);

  const SourceLine& line_at(std::size_t offset) const;
  std::set<std::string> files() const;

  /// The preprocessed text, whose only directives are #line and #pragma.
  std::string text;
  /// The user's line for each line of `text`, by the offset at which that starts. Blank lines and
  /// #line are left out.
  std::map<std::size_t, SourceLine> lines;
};

/// Clang's arguments for those build options that change how it parses.
std::vector<std::string> language_options(const BuildOptions& options);

}  // namespace clprec
