#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "host/os/signals.hpp"

namespace clprec {

/// A new folder, which is removed with all that it holds when the object goes, or when a signal
/// such as Ctrl-C ends the process. Throws InputError.
class TemporaryFolder {
 public:
  /// Without a `parent`, the folder is made in TMPDIR.
  explicit TemporaryFolder(const std::filesystem::path& parent = {});
  ~TemporaryFolder();

  /// `name` is relative, and may have folders. Returns the file's path.
  std::string write(const std::filesystem::path& name, std::string_view content) const;

  std::filesystem::path path;

 private:
  std::optional<os::SignalCleanup> cleanup_;
};

}  // namespace clprec
