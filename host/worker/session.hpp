// An open device: its context, its queue, and the buffers that outlive a job.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>

#include "host/model/kernel_source.hpp"
#include "host/worker/draw_cache.hpp"
#include "host/worker/opencl.hpp"
#include "host/worker/watchdog.hpp"
#include "reference/spec/rules.hpp"

namespace clprec {

/// The message holds the compiler's log.
class BuildFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A device buffer and host memory of the same size. On a CPU they are one, and nothing is copied.
struct HostBackedBuffer {
  HostBackedBuffer() = default;
  HostBackedBuffer(const HostBackedBuffer&) = delete;
  HostBackedBuffer& operator=(const HostBackedBuffer&) = delete;
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  std::unique_ptr<std::byte, Free> owned;
  cl::Buffer pinned;
  cl::Buffer device;
  std::byte* host = nullptr;
  std::size_t bytes = 0;
  /// On a CPU: the host has `device` mapped, at `host`.
  bool mapped = false;

  /// Enqueues that map, and returns its event.
  cl::Event map(cl::CommandQueue& queue, cl_map_flags flags);
  /// Does nothing unless `mapped`.
  void unmap(cl::CommandQueue& queue);
};

/// One thread's buffers.
struct Workspace {
  /// The session's queue, or a separate queue for this thread.
  cl::CommandQueue queue;
  std::array<HostBackedBuffer, max_arguments> inputs;
  /// Indexed by slot, which is the index of a width in Job::widths, and then by output.
  std::array<std::array<HostBackedBuffer, max_outputs>, all_widths.size()> outputs;

  std::array<std::byte*, max_arguments> host_inputs() const {
    std::array<std::byte*, max_arguments> columns{};
    for (std::size_t a = 0; a < columns.size(); ++a) columns[a] = inputs[a].host;
    return columns;
  }

  OutputBits outputs_at(const Rules& rules, std::size_t slot, std::size_t i) const {
    OutputBits bits{};
    for (std::size_t o = 0; o < rules.function.outputs.size(); ++o)
      bits[o] = load_bits(outputs[slot][o].host, rules.output_bytes(o), i);
    return bits;
  }
};

/// A job's code on a device.
struct Compiled {
  cl::Program program;
  KernelEntry entry;
};

/// How long a finished command ran. Zero if the driver does not say.
double seconds_of(const cl::Event& event);

class Session {
 public:
  Session(const cl::Device& device, DeviceInfo info, Watchdog& of_launches);

  const DeviceInfo& info() const { return info_; }
  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }
  bool is_cpu() const { return info_.kind == DeviceKind::cpu; }

  /// Safe to call from any thread. Throws BuildFailure.
  cl::Program build(const std::string& source, const std::string& options) const;
  /// Launches a kernel that can idle, to do nothing, since PoCL compiles at the first launch. Safe
  /// to call from any thread.
  void warm_up(const Compiled& code, std::size_t largest_group = SIZE_MAX) const;
  /// A fixed work-group size, since PoCL compiles a kernel again for each size that it sees.
  std::size_t group_size(const cl::Kernel& kernel) const;

  /// What the device claims, plus the ilogb macros that `program` reports. Takes the lock.
  Traits traits_for(const Job& job, const cl::Program& program);

  /// Hold the lock to use the queue or a kernel, or to call what follows.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
  cl::CommandQueue& queue() { return queue_; }
  Workspace& workspace(std::size_t thread, bool separate_queue);
  /// May discard the contents.
  void reserve(HostBackedBuffer& buffer, std::size_t bytes);
  void release(HostBackedBuffer& buffer);
  /// Buffers with no host memory, of these sizes. The next job gets them again where they fit.
  const std::vector<cl::Buffer>& device_buffers(const std::vector<std::size_t>& sizes);

  /// FP_ILOGB0 and FP_ILOGBNAN.
  std::array<cl_int, 2> read_ilogb_macros(const cl::Program& program);

  Watchdog& watchdog;
  DrawCache draws;
  /// What check_operations said of this device.
  std::once_flag operations_checked;
  std::string operations_fault;

 private:
  void allocate(HostBackedBuffer& buffer, std::size_t bytes);

  cl::Device device_;
  DeviceInfo info_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::mutex mutex_;
  std::deque<Workspace> workspaces_;
  std::vector<cl::Buffer> device_buffers_;
};

}  // namespace clprec
