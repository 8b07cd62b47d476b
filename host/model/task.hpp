// Any OpenCL program with its buffers and launches, as a worker runs it.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace clprec {

struct TaskBuffer {
  /// `kept` is the buffer at this place in the worker's last task.
  enum class Start : std::uint8_t { zeros, given, kept };

  std::size_t bytes = 0;
  Start start = Start::zeros;
  /// The buffer's content is sent back after the last launch.
  bool is_read = false;
  /// The bytes for Start::given. They are sent after the request, so they must outlive run_task.
  std::string_view content{};

  static TaskBuffer holding(std::string_view content, bool is_read = false) {
    return {content.size(), Start::given, is_read, content};
  }
};

/// A buffer of the task, local memory, or a value.
struct TaskArgument {
  int buffer = -1;
  std::size_t local_bytes = 0;
  std::vector<std::uint8_t> value{};

  template <class Value>
  static TaskArgument of(Value value) {
    TaskArgument argument{.value = std::vector<std::uint8_t>(sizeof value)};
    std::memcpy(argument.value.data(), &value, sizeof value);
    return argument;
  }
};

struct TaskLaunch {
  std::string kernel;
  std::vector<std::size_t> global;
  /// Empty to leave it to the driver.
  std::vector<std::size_t> local;
  std::vector<TaskArgument> arguments;
  /// How often to launch the kernel. The shortest time is reported.
  unsigned repeats = 1;
};

struct Task {
  /// The worker caches each program that it builds, by source and options.
  std::string source;
  std::string options{};
  std::vector<TaskBuffer> buffers{};
  std::vector<TaskLaunch> launches{};
  /// The only buffer holds steps, one after another. Their buffers and programs outlive the task.
  /// A write has its data as its text. The buffer is sent back with the data of all reads instead.
  bool is_script = false;
};

struct KernelParameter {
  std::string name;
  std::string type;
  /// global, constant, local or private.
  std::string space;
};

struct KernelInfo {
  std::string name;
  std::size_t largest_group = 0;
  /// Zeros, unless the kernel has reqd_work_group_size.
  std::vector<std::size_t> required_group;
  /// Empty unless the build options have -cl-kernel-arg-info.
  std::vector<KernelParameter> parameters;
  /// The device's limit on a work-group in each dimension.
  std::vector<std::size_t> longest_sides;
};

/// What a step of the kind `digest` adds to the data that a script reads.
struct RangeDigest {
  std::uint64_t hash = 0;
  /// How many of the numbers are NaN or infinite.
  std::uint64_t nonfinite = 0;
};

struct TaskResult {
  /// The compiler's log, if the program did not build. Nothing else is set then.
  std::string build_error{};
  /// The program's kernels. Filled only for a task without launches.
  std::vector<KernelInfo> kernels{};
  std::uint64_t memory_bytes = 0;
  std::uint64_t largest_buffer = 0;
  /// The device uses the host's memory, as an integrated GPU does.
  bool shares_memory = false;
  /// For a script: how many bytes it read.
  std::size_t read_bytes = 0;
  /// How long each launch took, or all those of a script.
  std::vector<double> seconds{};
  /// The final bytes of each buffer with `is_read`, and an empty string for any other.
  std::vector<std::string> contents{};
};

}  // namespace clprec
