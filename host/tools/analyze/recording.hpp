// A trace, as a workload.
#pragma once

#include "host/support/temporary_folder.hpp"
#include "host/tools/precision/buffer_types.hpp"
#include "host/tools/record/trace_file.hpp"

namespace clprec {

class Recording {
 public:
  /// Throws InputError.
  explicit Recording(const std::string& path);

  /// Reads the programs with the macros of `target`, and finds what the buffers hold.
  void parse(const Target& target);
  /// Whether the program ran on this device alone.
  bool was_made_on(const DeviceInfo& device) const;

  TraceFile trace;
  Workload workload;
  StepData data;
  /// The place of each launch among the steps.
  std::vector<std::size_t> launches;
  /// Set by `parse`.
  std::optional<BufferTypes> buffers;
  /// The program read no result, so what its kernels left in the buffers stands for one.
  bool reads_nothing = false;

 private:
  WorkProgram program_of(const Step& step);
  void find_null_pointers(const BufferTypes& types);
  void read_what_is_left(const BufferTypes& types);

  /// Holds the included files, each under the path that it had.
  TemporaryFolder files_;
};

}  // namespace clprec
