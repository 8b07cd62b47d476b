// The resume file: each finished case is on disk before the next is reported.
#pragma once

#include <mutex>

#include "host/model/result.hpp"
#include "host/os/file.hpp"
#include "host/os/signals.hpp"
#include "host/support/stopwatch.hpp"

namespace clprec {

/// The resume file of a run that is saved as `json_file`.
std::string resume_file_beside(const std::string& json_file);

class ResumeFile {
 public:
  /// Takes the values of --resume and --json, and the run with its devices but no result. With
  /// neither option, the file is temporary. While this object lives, Ctrl-C says how to resume.
  /// Throws InputError if what is to be resumed belongs to another run.
  ResumeFile(const std::optional<std::string>& resume, const std::optional<std::string>& json,
             const Run& run);
  ~ResumeFile();
  ResumeFile(const ResumeFile&) = delete;
  ResumeFile& operator=(const ResumeFile&) = delete;

  /// What an earlier attempt finished.
  const Run& kept() const { return kept_; }
  double seconds_before() const { return kept_.seconds; }

  /// Leaves out the cases with status `error`, since what stopped the run may have caused them.
  /// Never throws for want of space. Safe to call from any thread.
  void add(std::size_t device, const DeviceResult& added);

  /// Removes the file, unless the user named it.
  void discard();
  /// Discards the file if the results were `saved`, and else says where it is.
  std::string conclude(bool saved);

 private:
  /// This and `write_out` return why they failed, or nothing.
  std::string open_locked(const std::string& path);
  bool open_temporary();
  void resume_from(const std::string& resume, const std::optional<std::string>& json,
                   const Run& run);
  void keep(Run earlier, const std::string& path, const Run& run);
  void start_beside(const std::string& json);
  std::string write_out();
  void save();

  std::mutex mutex_;
  Run kept_;
  std::string path_;
  os::File file_;
  /// What Ctrl-C does: it removes a file without cases, or says how to resume from one with cases.
  std::optional<os::SignalCleanup> on_signal_;
  /// The file that `on_signal_` tells the user to resume from.
  std::string announced_path_;
  /// The files whose names clprec chose, and which it may therefore delete.
  std::vector<std::string> removable_;
  /// All that the file should hold, and how many bytes of it are on disk.
  std::string content_;
  std::size_t written_ = 0;
  bool holds_cases_ = false;
  bool warned_ = false;
  Stopwatch clock_;
  double last_sync_ = 0;
};

}  // namespace clprec
