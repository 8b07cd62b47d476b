// What sweeps and searches need of a device: to build, fill, launch and read. OpenCL, the host's
// libraries and CUDA each stand behind it.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <memory>
#include <utility>

#include "host/model/kernel_source.hpp"
#include "host/model/script_result.hpp"
#include "host/trace/step_bytes.hpp"

namespace clprec {

/// The message holds the compiler's log.
class BuildFailure : public std::runtime_error {
 public:
  static constexpr std::size_t longest_log = 4096;
  using std::runtime_error::runtime_error;
};

/// A call to the driver failed. Anything in namespace `backend` may throw it.
class DriverFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The function under test did something for which its results cannot be judged. The device is
/// still usable.
class SpoiltLaunch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace backend {

/// The base of each interface here.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

/// Memory of the device.
struct Memory : Object {
  std::size_t bytes = 0;
};
using Buffer = std::shared_ptr<Memory>;

/// A buffer and host memory of the same size. On a CPU they are one, and nothing is copied.
struct Mirror : Object {
  Buffer device;
  std::byte* host = nullptr;
};

/// A command that was enqueued.
class Enqueued : public Object {
 public:
  virtual void wait() = 0;
  /// How long it ran, once it has finished. Zero if the driver does not say.
  virtual double seconds() = 0;
};
using Ticket = std::unique_ptr<Enqueued>;

/// A buffer, or else the bytes of a value.
struct Argument {
  Buffer buffer{};
  std::string value{};

  template <class Value>
  static Argument of(const Value& value) {
    return {nullptr, {reinterpret_cast<const char*>(&value), sizeof value}};
  }
};

class Kernel : public Object {
 public:
  /// A power of two up to 256, and always the same, since PoCL compiles a kernel again for each
  /// size that it sees.
  virtual std::size_t group_size() const = 0;
};

class Program : public Object {
 public:
  virtual std::unique_ptr<Kernel> kernel(const std::string& name) const = 0;
};

/// Runs commands in their order.
class Queue : public Object {
 public:
  /// Writes and reads the start of a buffer, and waits for that.
  virtual void write(const Buffer& buffer, const void* from, std::size_t bytes) = 0;
  virtual void read(const Buffer& buffer, void* to, std::size_t bytes) = 0;
  /// Sets `count` elements of `size` bytes each to the low bits of `bits`.
  virtual void fill(const Buffer& buffer, Bits bits, int size, std::size_t count) = 0;
  virtual void launch(Kernel& kernel, std::size_t items,
                      const std::vector<Argument>& arguments) = 0;

  /// Copies the start of a mirror to the device, and from it.
  virtual void send(Mirror& mirror, std::size_t bytes) = 0;
  virtual Ticket fetch(Mirror& mirror, std::size_t bytes) = 0;
  /// Where a mirror's two sides are one, it belongs to one of them at a time. `fetch` gives it to
  /// the host too.
  virtual void give_to_host(Mirror& /*mirror*/) {}
  virtual void give_to_device(Mirror& /*mirror*/) {}

  /// Starts the commands so far.
  virtual void flush() {}
  virtual void finish() = 0;
};

template <std::size_t Count>
using Columns = std::array<Buffer, Count>;

/// Launches the function of one job.
class Caller : public Object {
 public:
  /// Calls it on `size` inputs, at one of the job's widths. May throw SpoiltLaunch.
  virtual Ticket call(Queue& queue, const Columns<max_arguments>& inputs,
                      const Columns<max_outputs>& outputs, int width, std::size_t size) = 0;
  /// Does what count_up does, on the device. `size` is a multiple of `granule`.
  virtual void enumerate(Queue& queue, const Buffer& column, std::size_t argument,
                         std::uint32_t first, std::size_t size) = 0;
};

/// The code of a batch of jobs.
class JobCode : public Object {
 public:
  virtual std::unique_ptr<Caller> caller(const KernelEntry& entry, const Job& job,
                                         std::size_t largest_group) const = 0;
  /// Launches a kernel that can idle, to do nothing, since PoCL compiles at the first launch. Safe
  /// to call from any thread.
  virtual void warm_up(const KernelEntry& /*entry*/, std::size_t /*largest_group*/) const {}
  /// FP_ILOGB0 and FP_ILOGBNAN. Empty if the device cannot be asked.
  virtual std::optional<std::array<int, 2>> ilogb_macros() const { return std::nullopt; }
};

/// A job's code on a device.
struct Compiled {
  std::shared_ptr<const JobCode> code{};
  KernelEntry entry{};
  /// Why the device cannot make this call. Empty if it can.
  std::string why_skipped{};
};

/// Runs the steps of scripts, and keeps their buffers and programs for later ones.
class ScriptRunner : public Object {
 public:
  /// Calls `alive` after each step. Sets `data` to the bytes of the steps' digests and reads.
  ScriptResult run(std::string_view script, std::string& data, const std::function<void()>& alive) {
    try {
      while (!script.empty()) {
        run_step(take_step(script).value());
        alive();
      }
    } catch (const BuildFailure& failure) {
      result_.build_error = failure.what();
    }
    data = std::exchange(data_, {});
    result_.data_bytes = data.size();
    return std::exchange(result_, {});
  }

 protected:
  virtual void run_step(const Step& step) = 0;

  /// The answer to the running script so far.
  ScriptResult result_;
  std::string data_;
};

struct Limits {
  std::size_t memory_bytes = 0;
  std::size_t largest_buffer = 0;
  std::size_t compute_units = 1;
};

/// An open device.
class Device : public Object {
 public:
  /// One for each job, of as many as batch_length allows. Safe to call from any thread. Throws
  /// BuildFailure.
  virtual std::vector<Compiled> compile(std::span<const Job> jobs, bool shares_kernels) = 0;
  /// The same for clprec's own kernels, which are written in OpenCL C.
  virtual std::unique_ptr<Program> build(const std::string& source) = 0;
  /// Throws unless the device can build and run a trivial kernel.
  virtual void check() = 0;

  virtual Buffer buffer(std::size_t bytes) = 0;
  /// `bytes` is a multiple of the page size.
  virtual std::unique_ptr<Mirror> mirror(std::size_t bytes) = 0;
  /// The device's own queue, and a further one.
  virtual std::shared_ptr<Queue> queue() = 0;
  virtual std::shared_ptr<Queue> new_queue() = 0;
  virtual std::unique_ptr<ScriptRunner> script_runner() = 0;
  virtual Limits limits() const = 0;
};

class Driver : public Object {
 public:
  /// By the places in `info`.
  virtual std::unique_ptr<Device> open(std::size_t platform, std::size_t device) = 0;

  DriverInfo info;
};

/// Each of these loads a driver and asks it what it offers. A process may call one of them, once.
/// If the driver does not load, Driver::info says why.
std::unique_ptr<Driver> load_opencl(const std::string& library);
/// `library` is that of --library, or empty for the C library of this machine.
std::unique_ptr<Driver> load_host(const std::string& library);
std::unique_ptr<Driver> load_cuda();

/// As DeviceInfo::id has it.
inline std::string uuid_text(const std::array<unsigned char, 16>& uuid) {
  std::string text = fmt::format("{:02x}", fmt::join(uuid, ""));
  for (const std::size_t dash : {20, 16, 12, 8}) text.insert(dash, "-");
  return text;
}

/// For a mirror on a CPU.
struct PageMemory {
  static constexpr std::size_t page_bytes = 4096;
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  explicit PageMemory(std::size_t bytes)
      : start(static_cast<std::byte*>(std::aligned_alloc(page_bytes, bytes))) {
    if (!start) throw std::bad_alloc();
  }
  std::unique_ptr<std::byte, Free> start;
};

}  // namespace backend
}  // namespace clprec
