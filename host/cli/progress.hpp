// Progress on standard error: one line that is redrawn on a terminal, plain lines in a log.
#pragma once

#include <string>

#include "host/stopwatch.hpp"

namespace clprec {

class Progress {
 public:
  /// `total` is in units of work that should take about the same time.
  explicit Progress(double total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// A line that stays.
  void announce(const std::string& text);
  void update(double done, const std::string& activity);

 private:
  void erase() const;

  double total_;
  bool terminal_;
  Stopwatch clock_;
  double next_update_;
};

}  // namespace clprec
