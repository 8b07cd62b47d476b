// The calls that make programs and kernels, and launch them.
#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "host/interposer/dispatch.hpp"
#include "host/interposer/included_files.hpp"
#include "host/trace/file.hpp"

namespace clprec::interposer {
namespace {

/// A program as it was built. It is logged before its first launch.
struct Built {
  step::Program step{.id = new_id(), .precedes_results = !may_have_seen_results()};
  std::once_flag logged{};
};

struct Program {
  std::string source{};
  /// Null if its source is unknown.
  std::shared_ptr<Built> built{};
};
using Programs = Registry<cl_program, Program>;
/// The programs whose binaries the host has asked for, by the hash of each binary.
using Binaries = Registry<std::pair<std::uint64_t, std::uint64_t>, std::shared_ptr<Built>>;

struct Argument {
  LaunchArgument given{};
  /// Why a launch with this argument cannot be replayed. Null if it can.
  const char* foreign = "an argument that was set through an extension";
};

struct Kernel {
  std::shared_ptr<Built> program{};
  std::string name{};
  std::vector<Argument> arguments{};
  bool uses_shared_memory = false;
};
using Kernels = Registry<cl_kernel, Kernel>;

Program program_of(cl_program handle) { return Programs::get().find(handle).value_or(Program()); }

void note_build(cl_program handle, const char* options, std::vector<NamedText> headers) {
  Program program = program_of(handle);
  if (program.source.empty()) return;
  step::Program& step = (program.built = std::make_shared<Built>())->step;
  const std::string own = options != nullptr ? options : "";
  step.units = {
      {program.source, headers.empty() ? own : own + " -I " + std::string(given_headers_folder)}};
  std::error_code error;
  step.working_folder = std::filesystem::current_path(error);
  step.included_files = headers;
  headers.push_back({"", program.source});
  for (const NamedText& header : headers) add_included_files(header.text, own, step.included_files);
  Programs::get().set(handle, program);
}

void note_link(cl_program linked, cl_uint count, const cl_program* inputs) {
  auto built = std::make_shared<Built>();
  for (cl_uint i = 0; i < count; ++i) {
    const std::shared_ptr<Built> part = program_of(inputs[i]).built;
    if (!part) return Programs::get().set(linked, {});
    const auto append = [](auto& all, const auto& more) {
      all.insert(all.end(), more.begin(), more.end());
    };
    built->step.working_folder = part->step.working_folder;
    append(built->step.units, part->step.units);
    append(built->step.included_files, part->step.included_files);
  }
  Programs::get().set(linked, {"", built});
}

void note_binaries(cl_program handle, std::size_t room, const char* const* binaries) {
  std::vector<std::size_t> sizes(room / sizeof(char*));
  real(handle).clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof sizes[0],
                                sizes.data(), nullptr);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (binaries[i] != nullptr && sizes[i] != 0)
      Binaries::get().set(long_hash({binaries[i], sizes[i]}), program_of(handle).built);
  }
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* sizes, const unsigned char** binaries,
                              cl_int* statuses, cl_int* status) {
  std::shared_ptr<Built> built;
  if (count != 0 && sizes != nullptr && binaries != nullptr && binaries[0] != nullptr)
    built = Binaries::get()
                .find(long_hash({reinterpret_cast<const char*>(binaries[0]), sizes[0]}))
                .value_or(nullptr);
  if (!built && std::getenv(trace_refuses_variable) != nullptr) {
    if (statuses != nullptr) std::fill_n(statuses, count, CL_INVALID_BINARY);
    if (status != nullptr) *status = CL_INVALID_BINARY;
    return nullptr;
  }
  cl_program made = real(context).clCreateProgramWithBinary(context, count, devices, sizes,
                                                            binaries, statuses, status);
  if (made != nullptr) Programs::get().set(made, {"", built});
  return made;
}

void note_kernel(cl_kernel handle, cl_program program) {
  cl_uint count = 0;
  real(handle).clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
  Kernels::get().set(handle,
                     {program_of(program).built,
                      text_of(real(handle).clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME),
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

Argument argument_of(std::size_t size, const void* value) {
  if (value == nullptr) return {{.local_bytes = size}, nullptr};
  cl_mem handle = nullptr;
  if (size == sizeof(void*)) std::memcpy(static_cast<void*>(&handle), value, size);
  if (const std::optional<Memory> memory = memory_of(handle))
    return {{memory->range}, memory->foreign};
  return {{{}, {static_cast<const char*>(value), size}}, nullptr};
}

/// Logs the queue's device, the first time that it is seen.
void note_device(cl_command_queue queue) {
  const cl_icd_dispatch& driver = real(queue);
  cl_device_id device = nullptr;
  driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(void*), static_cast<void*>(&device),
                               nullptr);
  bool is_new = false;
  Registry<cl_device_id, bool>::get().change(
      device, [&is_new](bool& is_known) { is_new = !std::exchange(is_known, true); });
  if (!is_new) return;
  cl_platform_id platform = nullptr;
  driver.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), static_cast<void*>(&platform),
                         nullptr);
  log_step(step::Device{text_of(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
                        text_of(driver.clGetDeviceInfo, device, CL_DEVICE_NAME),
                        text_of(driver.clGetDeviceInfo, device, CL_DRIVER_VERSION)});
}

void note_launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                 const std::size_t* first, const std::size_t* global, const std::size_t* local) {
  const auto sizes = [dimensions](const std::size_t* list) {
    return list != nullptr ? std::vector<std::uint64_t>(list, list + dimensions)
                           : std::vector<std::uint64_t>();
  };
  const Kernel kernel = Kernels::get().find(handle).value_or(Kernel());
  step::Launch step{.kernel = kernel.name,
                    .global = sizes(global),
                    .local = sizes(local),
                    .first_item = sizes(first)};
  if (global == nullptr || std::count(step.global.begin(), step.global.end(), 0) != 0) return;
  const char* foreign = !kernel.program ? "a program without source: a binary from a cache, or IL"
                        : kernel.uses_shared_memory ? "shared virtual memory (SVM)"
                                                    : nullptr;
  for (const Argument& argument : kernel.arguments) {
    step.arguments.push_back(argument.given);
    if (foreign == nullptr) foreign = argument.foreign;
  }
  note_device(queue);
  if (foreign != nullptr)
    return log_gap("the kernel " + kernel.name + " uses " + foreign, !kernel.program);
  std::call_once(kernel.program->logged, [&kernel] { log_step(kernel.program->step); });
  step.program = kernel.program->step.id;
  log_step(step);
}

void note_refusal(cl_kernel handle) {
  log_step(step::Refusal{{.kernel = Kernels::get().find(handle).value_or(Kernel()).name}});
}

/// Extension functions that set a kernel's argument to a pointer, and what each pointer is called
/// in messages.
constexpr auto pointer_setters = std::to_array<std::pair<std::string_view, const char*>>({
    {"clSetKernelArgMemPointerINTEL", "unified shared memory (USM)"},
    {"clSetKernelArgSVMPointerARM", "shared virtual memory (SVM)"},
    {"clSetKernelArgDevicePointerEXT", "a device address"},
});
/// The drivers' own versions of those functions, keyed by the driver and the index in
/// `pointer_setters`. The entry with a null driver is the fallback for any driver.
using PointerSetters = Registry<std::pair<const cl_icd_dispatch*, std::size_t>, void*>;

template <std::size_t place>
cl_int set_pointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  PointerSetters& known = PointerSetters::get();
  void* own = known.find({&real(kernel), place}).value_or(known.find({nullptr, place}).value());
  const cl_int status =
      reinterpret_cast<decltype(&set_pointer<place>)>(own)(kernel, index, pointer);
  if (status == CL_SUCCESS) set_argument(kernel, index, {{}, pointer_setters[place].second});
  return status;
}

void hook_builds(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  follow<&Table::clCreateProgramWithSource>(
      table, [](cl_program made, auto, cl_uint count, auto texts, auto lengths, auto) {
        Program program;
        for (cl_uint i = 0; i < count; ++i)
          program.source.append(texts[i], lengths != nullptr && lengths[i] != 0
                                              ? strnlen(texts[i], lengths[i])
                                              : std::strlen(texts[i]));
        Programs::get().set(made, program);
      });
  table.clCreateProgramWithBinary = create_from_binary;
  follow<&Table::clCreateProgramWithBuiltInKernels>(
      table, [](cl_program made, auto...) { Programs::get().set(made, {}); });
  // The build is noted before the call, since its callback may create kernels before the call
  // returns.
  table.clBuildProgram = [](cl_program program, auto count, auto devices, const char* options,
                            auto notify, void* data) {
    note_build(program, options, {});
    return real(program).clBuildProgram(program, count, devices, options, notify, data);
  };
  follow<&Table::clCompileProgram>(
      table, [](cl_int, cl_program program, auto, auto, const char* options, cl_uint count,
                auto texts, auto names, auto...) {
        std::vector<NamedText> headers;
        for (cl_uint i = 0; i < count; ++i)
          headers.push_back(
              {std::string(given_headers_folder) + "/" + names[i], program_of(texts[i]).source});
        note_build(program, options, headers);
      });
  follow<&Table::clLinkProgram>(
      table, [](cl_program made, auto, auto, auto, auto, cl_uint count, auto inputs, auto...) {
        note_link(made, count, inputs);
      });
  follow<&Table::clGetProgramInfo>(table, [](cl_int, cl_program program, cl_program_info name,
                                             std::size_t room, void* value, auto) {
    if (name == CL_PROGRAM_BINARIES && value != nullptr)
      note_binaries(program, room, static_cast<char**>(value));
  });
}

}  // namespace

void* hooked_extension(cl_platform_id platform, std::string_view name, void* function) {
  constexpr std::array hooks{set_pointer<0>, set_pointer<1>, set_pointer<2>};
  static_assert(hooks.size() == pointer_setters.size());
  if (name == "clEnqueueCommandBufferKHR") log_gap("command buffers");
  for (std::size_t place = 0; place < hooks.size(); ++place) {
    if (name != pointer_setters.at(place).first) continue;
    PointerSetters::get().set({nullptr, place}, function);
    if (platform != nullptr) PointerSetters::get().set({&real(platform), place}, function);
    return reinterpret_cast<void*>(hooks.at(place));
  }
  return function;
}

void hook_programs(cl_icd_dispatch& table, int version) {
  using Table = cl_icd_dispatch;
  hook_builds(table);
  follow<&Table::clCreateKernel>(
      table, [](cl_kernel made, cl_program program, auto...) { note_kernel(made, program); });
  table.clCreateKernelsInProgram = create_kernels;
  follow<&Table::clSetKernelArg>(
      table, [](cl_int, cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
        set_argument(kernel, index, argument_of(size, value));
      });
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, auto kernel, auto dimensions,
                                    auto first, auto global, auto local, auto... rest) {
    const cl_int status = real(queue).clEnqueueNDRangeKernel(queue, kernel, dimensions, first,
                                                             global, local, rest...);
    status == CL_SUCCESS ? note_launch(queue, kernel, dimensions, first, global, local)
                         : note_refusal(kernel);
    return status;
  };
  table.clEnqueueTask = [](cl_command_queue queue, auto kernel, auto... rest) {
    constexpr std::size_t one = 1;
    const cl_int status = real(queue).clEnqueueTask(queue, kernel, rest...);
    status == CL_SUCCESS ? note_launch(queue, kernel, 1, nullptr, &one, &one)
                         : note_refusal(kernel);
    return status;
  };
  follow<&Table::clEnqueueNativeKernel>(table, [](auto...) { log_gap("a native kernel"); });
  if (table.clGetExtensionFunctionAddressForPlatform != nullptr) {
    table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
      void* own = real(platform).clGetExtensionFunctionAddressForPlatform(platform, name);
      return own != nullptr ? hooked_extension(platform, name, own) : nullptr;
    };
  }
  if (version < 200) return;
  follow<&Table::clSetKernelArgSVMPointer>(
      table, [](cl_int, cl_kernel kernel, cl_uint index, auto) {
        set_argument(kernel, index, {{}, "shared virtual memory (SVM)"});
      });
  follow<&Table::clSetKernelExecInfo>(table, [](cl_int, cl_kernel kernel, auto...) {
    Kernels::get().change(kernel, [](Kernel& known) { known.uses_shared_memory = true; });
  });
  if (version < 210) return;
  follow<&Table::clCreateProgramWithIL>(
      table, [](cl_program made, auto...) { Programs::get().set(made, {}); });
  follow<&Table::clCloneKernel>(table, [](cl_kernel made, cl_kernel original, auto) {
    Kernels::get().set(made, Kernels::get().find(original).value_or(Kernel()));
  });
}

}  // namespace clprec::interposer
