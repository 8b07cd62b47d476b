// Progress on standard error: one line that is redrawn on a terminal, plain lines in a log.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "host/support/stopwatch.hpp"

namespace clprec {

/// The line that all devices share. Safe to use from any thread.
class ProgressLine {
 public:
  ProgressLine();

  bool is_on_terminal() const { return is_on_terminal_; }
  /// Sets one device's part of the line. An empty text removes it.
  void show(std::size_t device, const std::string& text);
  /// Writes a line that stays.
  void note(const std::string& text);

 private:
  bool is_on_terminal_;
  std::mutex mutex_;
  std::map<std::size_t, std::string> parts_;
};

/// One device's progress. Each device has a separate estimate, since its speed says nothing of
/// another's.
class Progress {
 public:
  /// `total` is in units of work that should take about the same time. `label` goes before the
  /// device's part of the line.
  Progress(ProgressLine& line, std::size_t device, std::string label, double total);
  ~Progress() { line_.show(device_, ""); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(double done, const std::string& activity);
  /// Shows what the device waits for, in place of its activity and the time left. Call it again
  /// several times a second while the wait lasts.
  void wait(const std::string& what);
  /// For work whose length is unknown: shows the activity alone.
  void tell(const std::string& activity);

 private:
  bool is_due();

  ProgressLine& line_;
  std::size_t device_;
  std::string label_;
  double total_;
  double share_ = 0;
  Stopwatch clock_;
  double next_update_;
  double waits_until_ = 0;
};

/// Such as "1 of 2: ". Empty for the only device.
std::string progress_label(std::size_t place, std::size_t devices);

}  // namespace clprec
