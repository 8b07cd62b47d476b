#include "host/worker/task_runner.hpp"

#include "host/support/stopwatch.hpp"

namespace clprec {
namespace {

/// Drops the terminating NUL, which some drivers count as part of a string.
std::string text_of(const std::string& text) { return text.substr(0, text.find('\0')); }

KernelParameter parameter_of(const cl::Kernel& kernel, cl_uint index) {
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  return {text_of(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index)),
          text_of(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index)),
          space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? "global"
          : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant"
          : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? "local"
                                                    : "private"};
}

}  // namespace

TaskResult TaskRunner::run(const Task& task, const std::function<void()>& alive) {
  if (task.is_script) return scripts_.run(task.buffers.at(0).content, alive);
  TaskResult result;
  cl::Program& program = programs_[{task.source, task.options}];
  try {
    if (program() == nullptr) program = session_.build(task.source, task.options);
  } catch (const BuildFailure& failure) {
    result.build_error = failure.what();
    return result;
  }
  alive();
  if (task.launches.empty()) describe(program, task, result);
  if (!task.buffers.empty()) prepare(task.buffers);
  for (const TaskLaunch& next : task.launches) {
    result.seconds.push_back(launch(program, next));
    alive();
  }
  for (std::size_t i = 0; i < task.buffers.size(); ++i) {
    std::string& content =
        result.contents.emplace_back(task.buffers[i].is_read ? task.buffers[i].bytes : 0, '\0');
    if (!content.empty())
      session_.queue().enqueueReadBuffer(buffers_[i], CL_TRUE, 0, content.size(), content.data());
  }
  return result;
}

void TaskRunner::describe(cl::Program program, const Task& task, TaskResult& result) const {
  const cl::Device& device = session_.device();
  result.memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  result.largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  // OpenCL 2.0 deprecates the query, so a driver may refuse it.
  cl_bool is_unified = CL_FALSE;
  clGetDeviceInfo(device(), CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, nullptr);
  result.shares_memory = is_unified == CL_TRUE;
  std::vector<cl::Kernel> kernels;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() != 0) program.createKernels(&kernels);
  for (const cl::Kernel& kernel : kernels) {
    const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
    KernelInfo info{text_of(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()),
                    kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device),
                    {required.begin(), required.end()},
                    {},
                    device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()};
    const bool has_names = task.options.find("-cl-kernel-arg-info") != std::string::npos;
    for (cl_uint i = 0; has_names && i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
      info.parameters.push_back(parameter_of(kernel, i));
    result.kernels.push_back(std::move(info));
  }
}

void TaskRunner::prepare(const std::vector<TaskBuffer>& buffers) {
  buffers_.resize(buffers.size());
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const TaskBuffer& wanted = buffers[i];
    if (wanted.start == TaskBuffer::Start::kept) continue;
    buffers_[i] = {};
    buffers_[i] =
        cl::Buffer(session_.context(), CL_MEM_READ_WRITE, std::max<std::size_t>(wanted.bytes, 1));
    if (wanted.bytes == 0) continue;
    if (wanted.start == TaskBuffer::Start::given) {
      session_.queue().enqueueWriteBuffer(buffers_[i], CL_TRUE, 0, wanted.bytes,
                                          wanted.content.data());
    } else if (wanted.bytes % sizeof(cl_uint) == 0) {
      session_.queue().enqueueFillBuffer(buffers_[i], cl_uint{0}, 0, wanted.bytes);
    } else {
      session_.queue().enqueueFillBuffer(buffers_[i], cl_uchar{0}, 0, wanted.bytes);
    }
  }
  session_.queue().finish();
}

double TaskRunner::launch(const cl::Program& program, const TaskLaunch& launch) {
  cl::Kernel kernel(program, launch.kernel.c_str());
  for (cl_uint i = 0; i < launch.arguments.size(); ++i) {
    const TaskArgument& argument = launch.arguments[i];
    if (argument.buffer >= 0) {
      kernel.setArg(i, buffers_.at(argument.buffer));
    } else if (argument.value.empty()) {
      kernel.setArg(i, cl::Local(argument.local_bytes));
    } else {
      kernel.setArg(i, argument.value.size(), argument.value.data());
    }
  }
  double least = infinity;
  for (unsigned repeat = 0; repeat < launch.repeats; ++repeat) {
    const Stopwatch stopwatch;
    cl::Event event;
    session_.queue().enqueueNDRangeKernel(kernel, cl::NullRange, range_of(launch.global),
                                          range_of(launch.local), nullptr, &event);
    event.wait();
    const double seconds = seconds_of(event);
    least = std::min(least, seconds > 0 ? seconds : stopwatch.seconds());
  }
  return least;
}

}  // namespace clprec
