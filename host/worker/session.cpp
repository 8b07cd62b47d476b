#include "host/worker/session.hpp"

#include <sanitizer/asan_interface.h>

#include <utility>

#include "host/model/result.hpp"
#include "host/worker/facility.hpp"

namespace clprec {

double seconds_of(const cl::Event& event) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  const bool known = clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_START, sizeof start,
                                             &start, nullptr) == CL_SUCCESS &&
                     clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_END, sizeof end, &end,
                                             nullptr) == CL_SUCCESS;
  // Some drivers give made-up times, a nanosecond apart.
  return known && end > start + 10 ? static_cast<double>(end - start) * 1e-9 : 0;
}

cl::Event HostBackedBuffer::map(cl::CommandQueue& queue, cl_map_flags flags) {
  cl::Event event;
  if (queue.enqueueMapBuffer(device, CL_FALSE, flags, 0, bytes, nullptr, &event) != host)
    throw std::runtime_error(
        "the driver mapped a buffer away from the host memory that it was made of");
  mapped = true;
  return event;
}

void HostBackedBuffer::unmap(cl::CommandQueue& queue) {
  if (std::exchange(mapped, false)) queue.enqueueUnmapMemObject(device, host);
}

Session::Session(const cl::Device& device, DeviceInfo info, Watchdog& of_launches)
    : watchdog(of_launches),
      device_(device),
      info_(std::move(info)),
      context_(device),
      queue_(context_, device,
             device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE) {}

cl::Program Session::build(const std::string& source, const std::string& options) const {
  cl::Program program(context_, source);
  const cl_int status = clBuildProgram(program(), 1, &device_(), options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;
  constexpr std::size_t longest_log = 4096;
  throw BuildFailure("build failure: " + describe(cl::Error(status, "clBuildProgram")) + "\n" +
                     program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_).substr(0, longest_log));
}

std::size_t Session::group_size(const cl::Kernel& kernel) const {
  const std::size_t most = std::min(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_),
                                    device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0));
  return std::bit_floor(std::clamp<std::size_t>(most, 1, 256));
}

void Session::warm_up(const Compiled& code, std::size_t largest_group) const {
  cl::Kernel kernel(code.program, code.entry.kernel.c_str());
  const cl::Buffer unused(context_, CL_MEM_READ_WRITE, 64);
  kernel.setArg(0, cl_int{0});
  for (cl_uint column = 1; column <= code.entry.inputs + code.entry.outputs; ++column)
    kernel.setArg(column, unused);
  const cl::CommandQueue queue(context_, device_);
  const cl::NDRange group(
      std::min({group_size(kernel), largest_group, largest_group_for(code.entry.facility)}));
  const FacilityArgument facility(context_, code.entry, kernel, 1, 1);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, group, group);
  queue.finish();
}

Traits Session::traits_for(const Job& job, const cl::Program& program) {
  Traits traits = job.traits_on(info_);
  if (job.function->reads_ilogb_macros) {
    const auto held = lock();
    const auto macros = read_ilogb_macros(program);
    traits.ilogb_zero = macros[0];
    traits.ilogb_nan = macros[1];
  }
  return traits;
}

Workspace& Session::workspace(std::size_t thread, bool separate_queue) {
  if (workspaces_.size() <= thread) workspaces_.resize(thread + 1);
  workspaces_[thread].queue =
      separate_queue ? cl::CommandQueue(context_, device_, queue_.getInfo<CL_QUEUE_PROPERTIES>())
                     : queue_;
  return workspaces_[thread];
}

const std::vector<cl::Buffer>& Session::device_buffers(const std::vector<std::size_t>& sizes) {
  device_buffers_.resize(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    cl::Buffer& buffer = device_buffers_[i];
    if (buffer() != nullptr && buffer.getInfo<CL_MEM_SIZE>() != sizes[i]) buffer = {};
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (device_buffers_[i]() == nullptr)
      device_buffers_[i] = cl::Buffer(context_, CL_MEM_READ_WRITE, sizes[i]);
  }
  return device_buffers_;
}

void Session::release(HostBackedBuffer& buffer) {
  buffer.unmap(queue_);
  if (buffer.pinned() != nullptr) queue_.enqueueUnmapMemObject(buffer.pinned, buffer.host);
  queue_.finish();
  buffer.device = {};  // Before the memory under it.
  buffer.pinned = {};
  buffer.owned.reset();
  buffer.bytes = 0;
}

void Session::reserve(HostBackedBuffer& buffer, std::size_t bytes) {
  if (buffer.bytes < bytes) allocate(buffer, bytes);
  // A buffer is rounded up to pages and reused, so AddressSanitizer must be told where it ends.
  ASAN_UNPOISON_MEMORY_REGION(buffer.host, buffer.bytes);
  if (buffer.owned) ASAN_POISON_MEMORY_REGION(buffer.host + bytes, buffer.bytes - bytes);
}

void Session::allocate(HostBackedBuffer& buffer, std::size_t bytes) {
  if (buffer.bytes != 0) release(buffer);
  constexpr std::size_t page = 4096;
  bytes = (bytes + page - 1) / page * page;
  if (is_cpu()) {
    buffer.owned.reset(static_cast<std::byte*>(std::aligned_alloc(page, bytes)));
    if (!buffer.owned) throw std::bad_alloc();
    buffer.host = buffer.owned.get();
    buffer.device = cl::Buffer(context_, CL_MEM_USE_HOST_PTR, bytes, buffer.host);
  } else {
    buffer.pinned = cl::Buffer(context_, CL_MEM_ALLOC_HOST_PTR, bytes);
    buffer.host = static_cast<std::byte*>(
        queue_.enqueueMapBuffer(buffer.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes));
    buffer.device = cl::Buffer(context_, CL_MEM_READ_WRITE, bytes);
  }
  buffer.bytes = bytes;
}

std::array<cl_int, 2> Session::read_ilogb_macros(const cl::Program& program) {
  std::array<cl_int, 2> values{};
  const cl::Buffer buffer(context_, CL_MEM_WRITE_ONLY, sizeof values);
  cl::Kernel kernel(program, "ilogb_macros");
  kernel.setArg(0, buffer);
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
  queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof values, values.data());
  return values;
}

}  // namespace clprec
