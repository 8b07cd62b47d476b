// Keeps runs that round at random from leaving their results in the files that --file names.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "host/os/guardian.hpp"

namespace clprec {

/// However clprec ends, the files then hold the results that were kept last. Until there are any,
/// those are what they held at the start. Everything here throws InputError.
class KeptFiles {
 public:
  explicit KeptFiles(const std::vector<std::string>& paths);

  /// Gives the files what they held at the start, since the program may read them or append to
  /// them.
  void reset();
  /// Whether the file has changed since then.
  bool was_written(std::size_t index) const;
  /// Takes a copy of what a plain run has left.
  void keep_results();
  /// Says that the files are to stay as they are, since no further run will come.
  void release() const;

  /// It ends the program before it restores the files.
  const os::Guardian& guardian() const { return guardian_.value(); }

 private:
  /// A file's time of change and its size. Empty if it does not exist.
  using Stamp = std::optional<std::pair<std::filesystem::file_time_type, std::uintmax_t>>;
  static Stamp stamp_of(const std::filesystem::path& path);

  void copy_into(const char* name) const;
  /// Both throw std::system_error.
  void restore(std::size_t index, const char* name) const;
  void restore_at_end() const;

  std::vector<std::filesystem::path> paths_;
  std::vector<Stamp> stamps_;
  /// It has a folder for each set of copies.
  std::filesystem::path folder_;
  std::optional<os::Guardian> guardian_;
};

}  // namespace clprec
