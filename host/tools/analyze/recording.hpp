// A trace, as a workload.
#pragma once

#include "host/recording/trace_file.hpp"
#include "host/support/temporary_folder.hpp"
#include "host/workload/buffer_types.hpp"

namespace clprec {

class Recording {
 public:
  /// `command` started the program, if that is known. Throws InputError.
  explicit Recording(const std::string& path, const std::vector<std::string>& command = {});

  /// Reads the programs with the macros of `target`, and finds what the buffers hold.
  void parse(const Target& target);
  /// The launch with this number.
  const step::Launch& launch(std::size_t number) const {
    return workload.at<step::Launch>(launches[number]);
  }
  /// Whether the program ran on this device alone.
  bool was_made_on(const DeviceInfo& device) const;

  /// The floating-point type that an argument may hold although it is declared with none. Null if
  /// it holds what it is declared with. Call `parse` first.
  const Element* hidden_real(const step::Launch& launch, std::size_t argument) const;
  /// Whether the trace says that the program can reach no buffer except through OpenCL's commands.
  bool sees_all_memory() const;

  TraceFile trace;
  Workload workload;
  StepData data;
  /// The index of each launch among the steps.
  std::vector<std::size_t> launches;
  /// For each launch, the arguments in which NaNs, differences and errors are looked for.
  std::vector<std::vector<std::size_t>> watched;
  /// Set by `parse`.
  std::optional<BufferTypes> buffers;
  /// Whether the program read no result. What its kernels left in the buffers then counts as its
  /// results.
  bool reads_nothing = false;
  /// The parameters for which `hidden_real` is not null.
  std::map<const SyntaxNode*, const Element*> hidden_reals;
  /// Names the first argument that points to memory which the trace lacks. Empty if there is none.
  std::string unknown_pointer;

 private:
  void find_launches();
  void find_null_pointers(const BufferTypes& types);
  void read_what_is_left(const BufferTypes& types);

  /// Holds the included files, each under the path that it had.
  TemporaryFolder files_;
};

}  // namespace clprec
