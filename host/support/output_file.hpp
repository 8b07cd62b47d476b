// A file that is either written whole or left as it was.
#pragma once

#include <string>
#include <string_view>

namespace clprec {

class OutputFile {
 public:
  /// "-" is standard output. Throws InputError now, before any long work, if `path` cannot be
  /// written.
  explicit OutputFile(std::string path);

  bool is_standard_output() const { return path_ == "-"; }

  /// Throws InputError.
  void write(std::string_view content) const;

 private:
  /// Returns the descriptor of a new file beside the target, and sets `name`.
  int open_temporary(std::string& name) const;
  [[noreturn]] void fail(int error) const;

  std::string path_;
  /// Where `path_` leads, past symbolic links. Empty for a pipe or device, which is written in
  /// place.
  std::string target_;
};

/// Creates the directory and checks that it can be written. Throws InputError.
void prepare_directory(const std::string& directory);

}  // namespace clprec
