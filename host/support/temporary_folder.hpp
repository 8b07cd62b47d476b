#pragma once

#include <filesystem>
#include <string>

namespace clprec {

/// A new folder in TMPDIR, which is removed with all that it holds. Throws InputError.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// `name` is relative, and may have folders. Returns the file's path.
  std::string write(const std::filesystem::path& name, std::string_view content) const;

  std::filesystem::path path;
};

}  // namespace clprec
