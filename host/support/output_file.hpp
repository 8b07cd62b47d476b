// A file that is either written whole or left as it was.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace clprec {

class OutputFile {
 public:
  /// "-" is standard output. Throws InputError now, before any long work, if `path` cannot be
  /// written, or is an input or another output of the command.
  explicit OutputFile(std::string path, const std::string& role = "an output");

  bool is_standard_output() const { return descriptor_ == 1; }
  /// The path names a descriptor, as /dev/stderr does. Its file is written to, and never replaced.
  bool is_descriptor() const { return descriptor_.has_value(); }

  /// Throws InputError, but not for a pipe whose reader has gone.
  void write(std::string_view content) const;

 private:
  [[noreturn]] void fail(std::error_code error) const;

  std::string path_;
  std::optional<int> descriptor_;
  /// Where `path_` leads, past symbolic links. Empty for a descriptor, pipe or device, which is
  /// written in place.
  std::string target_;
};

/// Prints to standard output, unless that is closed or its reader has gone. Throws InputError.
void print_summary(std::string_view text);

/// Creates the directory and checks that it can be written. Throws InputError.
void prepare_directory(const std::string& directory);

}  // namespace clprec
