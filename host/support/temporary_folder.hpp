#pragma once

#include <atomic>
#include <filesystem>
#include <string>

namespace clprec {

/// A new folder, which is removed with all that it holds, also if Ctrl-C or a like signal ends the
/// process. Only one thread may make such folders. Throws InputError.
class TemporaryFolder {
 public:
  /// By default, it is in TMPDIR.
  explicit TemporaryFolder(const std::filesystem::path& parent = {});
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// `name` is relative, and may have folders. Returns the file's path.
  std::string write(const std::filesystem::path& name, std::string_view content) const;

  std::filesystem::path path;

 private:
  static void remove_all_and_end(int signal);

  /// The folders that exist form a list, which a signal handler can read.
  static inline std::atomic<TemporaryFolder*> newest_ = nullptr;
  std::atomic<TemporaryFolder*> older_ = nullptr;
};

}  // namespace clprec
