// `clprec record`: runs a program with the recorder in front of its drivers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/os/process.hpp"
#include "host/support/temporary_folder.hpp"

namespace clprec {

struct RecordConfig {
  /// Empty for a temporary trace.
  std::string trace{};
  /// The program and its arguments.
  std::vector<std::string> program{};
  /// The drivers that the program sees. Empty for those that it would see anyway.
  std::vector<std::string> icds{};
  std::uint64_t most_mebibytes = 4096;
  bool refuses_binaries = false;
  /// The program's standard output goes to standard error.
  bool diverts_output = false;
};

/// How to start the program so that it records into `trace`, which must hold a `TraceHeader` by
/// then. Throws InputError.
os::ProcessSetup setup_for(const RecordConfig& config, const std::string& trace);

class RecordedProgram {
 public:
  /// Runs the program, and says on standard error what the trace holds. Throws InputError if the
  /// program cannot be started, or if the trace would replace a file that is no trace.
  explicit RecordedProgram(const RecordConfig& config);

  /// Where this recording is. That is a temporary file if no trace was asked for, or if an earlier
  /// one was kept since this one has no launch.
  std::string trace;
  /// The program's, as waitpid gives it.
  int wait_status = 0;
  /// SIGTERM or SIGHUP, if clprec itself was sent one while the program ran. Otherwise 0.
  int stop_signal = 0;

 private:
  std::optional<TemporaryFolder> folder_;
};

}  // namespace clprec
