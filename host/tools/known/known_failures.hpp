// --known and --write-known, for any command that has runs. Everything here throws InputError.
#pragma once

#include "host/model/result.hpp"
#include "host/report/known/known_file.hpp"

namespace clprec {

struct KnownConfig {
  std::optional<std::string> path{};
  std::optional<std::string> write_path{};
};

class KnownFailures {
 public:
  /// Reads both files, so that a bad line is refused before any long work.
  KnownFailures(KnownConfig config, bool fail_on_fixed);

  /// With --known, gives each run its `diff`.
  void judge(std::span<Run> runs) const;
  /// With --write-known, updates that file and returns a line that says so.
  std::string write(std::span<const Run> runs) const;

 private:
  /// The file to update, or else that of --known, or else a new one.
  KnownFile start_of_update(std::span<const Run> runs) const;

  KnownConfig config_;
  bool fail_on_fixed_;
  KnownFile known_;
};

}  // namespace clprec
