// A run: every selected case on every selected device.
#pragma once

#include <exception>
#include <memory>

#include "host/runner/resume_file.hpp"
#include "host/runner/run_config.hpp"

namespace clprec {

struct FinishedRun {
  Run run;
  /// Holds the finished cases until the caller has saved `run` and calls ResumeFile::conclude.
  std::shared_ptr<ResumeFile> resume_file;
  /// How many reproducers were written. Empty if none were asked for, or writing them failed.
  std::optional<std::size_t> reproducers{};
  /// Why writing them failed. The caller should save the results first, and then report this.
  std::exception_ptr failure{};
};

/// Shows progress on standard error. Throws InputError.
FinishedRun run(const RunConfig& config);

}  // namespace clprec
