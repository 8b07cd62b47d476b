// Progress on standard error: one line that is redrawn on a terminal, plain lines in a log.
#pragma once

#include <string>

#include "host/support/stopwatch.hpp"

namespace clprec {

class Progress {
 public:
  /// `total` is in units of work that should take about the same time.
  /// `alone` says that no other device shows progress at the same time. Without it, whole lines are
  /// written even to a terminal.
  Progress(const std::string& title, double total, bool alone);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(double done, const std::string& activity);
  /// Writes a line that stays.
  void note(const std::string& text) const;

 private:
  double total_;
  bool terminal_;
  Stopwatch clock_;
  double next_update_;
};

}  // namespace clprec
