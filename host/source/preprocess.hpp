// A user's OpenCL C with its includes and macros expanded, and the way back to the user's lines.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>

#include "host/support/build_options.hpp"
#include "host/support/includes.hpp"

namespace clprec {

struct SourceLine {
  std::string file;
  std::size_t number = 0;

  bool operator==(const SourceLine&) const = default;
  bool operator<(const SourceLine& other) const {
    return std::tie(file, number) < std::tie(other.file, other.number);
  }
};

/// The optional features of OpenCL C 3.0 that change what a source means. The others only add
/// built-ins, which may be declared whether or not a device has them.
inline constexpr std::array language_features{"__opencl_c_generic_address_space",
                                              "__opencl_c_program_scope_global_variables",
                                              "__opencl_c_pipes", "__opencl_c_device_enqueue"};

/// The OpenCL C that a device's compiler reads, with a program's build options.
struct Language {
  /// As __OPENCL_C_VERSION__ has it, such as 120.
  int version = 0;
  /// Those of `language_features` that it has.
  std::set<std::string> features{};
};

/// Where a line of a program's source came from.
struct Origin {
  /// Its file is empty if that is unknown.
  SourceLine line{};
  /// The program holds that whole file unchanged, so a change of the line can be made in the file.
  bool is_copy = false;
};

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
  /// Empty if no device was asked. The options then say which language it is.
  std::optional<Language> language{};
  /// The origin of each line of the texts that a driver was given without a file, by their paths.
  std::map<std::string, std::vector<Origin>> origins{};

  /// Null if the line has no known origin.
  const Origin* origin_of(const SourceLine& line) const;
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

/// OpenCL's own macros, such as FLT_MAX, stay as they are, so any driver can build `text`.
class Preprocessed {
 public:
  /// Throws ClangFailure.
  explicit Preprocessed(const UserSource& source);

  /// The line as the user knows it: its origin, if it has one.
  const SourceLine& line_at(std::size_t offset) const;
  std::set<std::string> files() const;

  /// The preprocessed text, whose only directives are #line and #pragma.
  std::string text;
  /// The line that the preprocessor read for each line of `text`, by the offset at which that
  /// starts. Blank lines and #line are left out.
  std::map<std::size_t, SourceLine> lines;

 private:
  /// The origins of those of `lines` that have one.
  std::map<std::size_t, SourceLine> origins_;
};

/// Clang's arguments for the language of a source, and for the options that change how it parses.
std::vector<std::string> language_options(const UserSource& source);

/// The parts of preprocessed `text` that follow "#pragma" in each line that sets FP_CONTRACT.
std::vector<std::string_view> contraction_pragmas(std::string_view text);
inline bool turns_contraction_off(std::string_view pragma) { return pragma.ends_with("OFF"); }

}  // namespace clprec
