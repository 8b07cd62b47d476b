// The calls that make kernels, set their arguments, and launch them.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "host/interposer/host_memory.hpp"
#include "host/interposer/programs.hpp"
#include "host/os/system.hpp"

namespace clprec::interposer {
namespace {

struct Argument {
  LaunchArgument given{};
  /// Why a launch with this argument cannot be replayed. Null if it can.
  const char* foreign = "an argument that was set through an extension";
  std::optional<ImageShape> image{};
  std::optional<SamplerArgument> sampler{};
  bool is_read_only = false;
};

struct Kernel {
  std::shared_ptr<Built> program{};
  std::string name{};
  std::vector<Argument> arguments{};
  bool follows_pointers = false;
};
using Kernels = Registry<cl_kernel, Kernel>;

void note_kernel(cl_kernel handle, cl_program program) {
  cl_uint count = 0;
  real(handle).clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
  Kernels::get().set(
      handle,
      {built_of(program), text_of(real(handle).clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME),
       std::vector<Argument>(count)});
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint made = 0;
  const cl_int status = real(program).clCreateKernelsInProgram(program, room, kernels, &made);
  if (status == CL_SUCCESS && count != nullptr) *count = made;
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < made; ++i)
    note_kernel(kernels[i], program);
  return status;
}

void set_argument(cl_kernel handle, cl_uint index, const Argument& argument) {
  Kernels::get().change(handle, [&](Kernel& kernel) {
    if (index < kernel.arguments.size()) kernel.arguments[index] = argument;
  });
}

Argument argument_for(const Memory& memory) {
  return {{memory.range}, memory.foreign, memory.image, {}, memory.is_read_only};
}

Argument argument_of(std::size_t size, const void* value) {
  if (value == nullptr) return {{.local_bytes = size}, nullptr};
  void* handle = nullptr;
  if (size == sizeof handle) std::memcpy(static_cast<void*>(&handle), value, size);
  if (const auto memory = memory_of(static_cast<cl_mem>(handle))) return argument_for(*memory);
  if (const auto sampler = sampler_of(static_cast<cl_sampler>(handle)))
    return {.foreign = nullptr, .sampler = sampler};
  return {{{}, {static_cast<const char*>(value), size}}, nullptr};
}

Argument pointer_argument(const void* pointer) {
  if (pointer == nullptr) return {.foreign = nullptr};
  return argument_for(svm_at(pointer).value_or(Memory{.foreign = "system memory as SVM"}));
}

/// Logs the queue's device, the first time that it is seen.
void note_device(cl_command_queue queue) {
  cl_device_id device = nullptr;
  real(queue).clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(void*),
                                    static_cast<void*>(&device), nullptr);
  bool is_new = false;
  Registry<cl_device_id, bool>::get().change(
      device, [&is_new](bool& is_known) { is_new = !std::exchange(is_known, true); });
  if (is_new) log_step(device_step(device));
}

/// Logs that this process launches kernels, and later that it exits. A process without the second
/// step was killed, which a shell's pipeline would hide.
void note_process() {
  static std::atomic<int> noted = 0;
  if (const int id = os::process_id(); noted.exchange(id) == id) return;
  // A child that was only forked ends by _exit as a rule, and its parent sees its status.
  if (!os::is_only_forked()) log_step(step::Process{static_cast<std::uint64_t>(noted)});
  os::call_at_exit([](int status) {
    if (noted != os::process_id()) return;
    collect_snapshots();
    close_watches();
    log_step(step::Process{static_cast<std::uint64_t>(noted), true, status & 0xffU});
  });
}

/// Null if a launch of the kernel can be replayed.
const char* foreign_part_of(const Kernel& kernel) {
  if (!kernel.program) return "a program without source: a binary from a cache, or IL";
  if (kernel.follows_pointers) return "pointers that are stored in shared memory (SVM or USM)";
  for (const Argument& argument : kernel.arguments) {
    if (argument.foreign != nullptr) return argument.foreign;
  }
  return nullptr;
}

step::Launch launch_of(const Kernel& kernel, cl_uint dimensions, const std::size_t* first,
                       const std::size_t* global, const std::size_t* local) {
  const auto sizes = [dimensions](const std::size_t* list) {
    return list != nullptr && dimensions <= 3 ? std::vector<std::uint64_t>(list, list + dimensions)
                                              : std::vector<std::uint64_t>();
  };
  step::Launch launch{.program = kernel.program ? kernel.program->step.id : 0,
                      .kernel = kernel.name,
                      .global = sizes(global),
                      .local = sizes(local),
                      .first_item = sizes(first)};
  for (const Argument& argument : kernel.arguments) {
    if (argument.image) launch.images.push_back({launch.arguments.size(), *argument.image});
    if (argument.sampler)
      launch.samplers.emplace_back(*argument.sampler).argument = launch.arguments.size();
    launch.arguments.push_back(argument.given);
  }
  return launch;
}

/// ROCm's clEnqueueTask calls clEnqueueNDRangeKernel through the dispatch table.
thread_local bool is_in_task = false;

void launch_kernel(Command& command, cl_kernel handle, cl_uint dimensions, const std::size_t* first,
                   const std::size_t* global, const std::size_t* local) {
  const Kernel kernel = Kernels::get().find(handle).value_or(Kernel());
  step::Launch launch = launch_of(kernel, dimensions, first, global, local);
  for (const Argument& argument : kernel.arguments) {
    watch_open_mappings(argument.given.range);
    note_use(command, argument.given.range.buffer,
             argument.is_read_only ? Use::reads : Use::writes);
  }
  if (!command.send()) return log_step(step::Refusal{launch});
  if (launch.global.empty() || std::ranges::contains(launch.global, 0)) return;
  note_process();
  note_device(command.queue);
  if (const char* foreign = foreign_part_of(kernel))
    return log_gap("the kernel " + kernel.name + " uses " + foreign, !kernel.program);
  std::call_once(kernel.program->logged, [&kernel] { log_step(kernel.program->step); });
  command.log(std::move(launch));
}

void note_execution_info(cl_kernel handle, cl_kernel_exec_info name, std::size_t size,
                         const void* value) {
  // These say that the kernel may reach memory which is none of its arguments. The last four are
  // those of cl_intel_unified_shared_memory.
  constexpr std::array<cl_kernel_exec_info, 6> indirect{CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                                        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
                                                        0x4200,
                                                        0x4201,
                                                        0x4202,
                                                        0x4203};
  const std::string_view setting(static_cast<const char*>(value), size);
  if (std::ranges::contains(indirect, name) &&
      setting.find_first_not_of('\0') != std::string_view::npos)
    Kernels::get().change(handle, [](Kernel& known) { known.follows_pointers = true; });
}

}  // namespace

step::Device device_step(cl_device_id device) {
  const Table& api = real(device);
  cl_platform_id platform = nullptr;
  api.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), static_cast<void*>(&platform),
                      nullptr);
  return {text_of(api.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
          text_of(api.clGetDeviceInfo, device, CL_DEVICE_NAME),
          text_of(api.clGetDeviceInfo, device, CL_DRIVER_VERSION)};
}

void note_foreign_argument(cl_kernel handle, cl_uint index, const char* what) {
  set_argument(handle, index, {{}, what});
}

void hook_kernels(Table& table) {
  follow<&Table::clCreateKernel>(
      table, [](cl_kernel made, cl_program program, auto...) { note_kernel(made, program); });
  table.clCreateKernelsInProgram = create_kernels;
  follow<&Table::clSetKernelArg>(
      table, [](cl_int, cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
        set_argument(kernel, index, argument_of(size, value));
      });
  follow<&Table::clSetKernelArgSVMPointer>(
      table, [](cl_int, cl_kernel kernel, cl_uint index, const void* pointer) {
        set_argument(kernel, index, pointer_argument(pointer));
      });
  follow<&Table::clSetKernelExecInfo>(table,
                                      [](cl_int, auto... all) { note_execution_info(all...); });
  follow<&Table::clCloneKernel>(table, [](cl_kernel made, cl_kernel original, auto) {
    Kernels::get().set(made, Kernels::get().find(original).value_or(Kernel()));
  });
  take_over<&Table::clEnqueueNDRangeKernel>(
      table, [](Command& command, auto kernel, auto dimensions, auto first, auto global, auto local,
                auto...) {
        is_in_task ? void(command.send())
                   : launch_kernel(command, kernel, dimensions, first, global, local);
      });
  take_over<&Table::clEnqueueTask>(table, [](Command& command, cl_kernel kernel, auto...) {
    constexpr std::size_t one = 1;
    is_in_task = true;
    launch_kernel(command, kernel, 1, nullptr, &one, &one);
    is_in_task = false;
  });
  follow<&Table::clEnqueueNativeKernel>(table, [](auto...) { log_gap("a native kernel"); });
}

}  // namespace clprec::interposer
