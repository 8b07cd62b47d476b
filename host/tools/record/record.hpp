// `clprec record`: runs a program with the recorder in place of its drivers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clprec {

struct RecordConfig {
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

/// Returns the program's status, as waitpid gives it. Says on standard error what the trace holds.
/// Throws InputError if the program cannot be started.
int record_program(const RecordConfig& config);

/// Ends this process as the program ended.
[[noreturn]] void end_like(int wait_status);

}  // namespace clprec
