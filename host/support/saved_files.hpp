// The folder of --save or --reproducer, in which clprec chooses the names of the files. A hidden
// file there lists the fingerprint of each file that clprec wrote, so that no other is ever
// replaced.
#pragma once

#include <string>

namespace clprec {

class SavedFiles {
 public:
  /// `role` says what the files are for, as in file_guard.hpp.
  SavedFiles(std::string folder, std::string role)
      : folder_(std::move(folder)), role_(std::move(role)) {}

  std::string path_of(const std::string& name) const { return folder_ + "/" + name; }

  /// Whether writing loses nothing: the file is absent, has this content already, or is as clprec
  /// wrote it. Throws InputError if the file is an input or another output of this command.
  bool may_write(const std::string& name, std::string_view content) const;

  /// The folder must exist. Throws InputError if writing fails, or if `may_write` is false.
  void write(const std::string& name, std::string_view content) const;

  /// Writes STEM.ENDING, or the first of STEM-2.ENDING, STEM-3.ENDING and so on that may be
  /// written. Starts at `number`, where 1 is the plain name, and returns the number that it used.
  int write_numbered(const std::string& stem, const std::string& ending, std::string_view content,
                     int number = 1) const;

  /// Whether clprec wrote this content to that file.
  bool is_listed(const std::string& name, std::string_view content) const;

 private:
  std::string folder_;
  std::string role_;
};

}  // namespace clprec
