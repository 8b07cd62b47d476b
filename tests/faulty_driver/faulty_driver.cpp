// An OpenCL driver that is PoCL with planted faults. It loads PoCL and replaces entries of PoCL's
// dispatch table, which is all that the ICD loader calls through. The environment picks the faults:
//
//   FAULT_DRIVER      the library of a driver to load in PoCL's place, which keeps its half
//   FAULT_PRELUDE     OpenCL C put before every program, to redefine a built-in
//   FAULT_REPLACE     text of the program to replace by FAULT_BY, to change an expression; there,
//                     IS_OPTIMISED is 0 under -cl-opt-disable, and otherwise 1
//   FAULT_SPIRV       a pattern of `sed -E` to replace by FAULT_BY in the lines of SPIR-V assembly
//   FAULT_OPTIONS     added to the build options
//   FAULT_ACTION      crash, hang, exit, error, skip (report success and do nothing) or dawdle
//                     (take 3 s longer, and then work)
//   FAULT_STAGE       when to act: load, build, launch or read (also through a map)
//   FAULT_MATCH       only if the program's source or the kernel's name holds this text
//   FAULT_WIDTH       only in launches of this width
//   FAULT_ONCE        only if this file does not exist yet; creates it
//   FAULT_FP_CONFIG   what to report as CL_DEVICE_SINGLE_FP_CONFIG
//   FAULT_PROFILE     what to report as CL_DEVICE_PROFILE
//   FAULT_VERSION     what to report as CL_DEVICE_VERSION
//   FAULT_NAME        what to report as CL_DEVICE_NAME
//   FAULT_ITEM_SIZE   the limit on each side of a work-group, which is reported and enforced
//   FAULT_MEET        a directory; launches wait until two processes have left a file in it
//   FAULT_FLIP        flips this bit of the byte that FAULT_BYTE names, in stage `read`; in stage
//                     `launch`, in the buffer that is the kernel's first argument
//   FAULT_GROWTH      if set, a launch that is larger than every earlier one fails while another
//                     queue has a launch that is not complete
//   FAULT_GPU         if set, the device claims to be a GPU
//   FAULT_COLLECTIVES 1 to claim the work-group functions, and 0 to deny them and the sub-groups
//   FAULT_NO_IMAGES   if set, the device denies having images
//   FAULT_SRGB        if set, the device claims to write sRGB images. They are linear ones, so
//                     FAULT_PRELUDE must do the conversion.
//   FAULT_NO_DOUBLE   if set, the device's extensions lack cl_khr_fp64
//   FAULT_LATE_END    if set, a buffer's destructor callbacks wait until an argument is set
//   FAULT_HOST_FP     if set, reads leave the calling thread rounding upward
//
// The device never reports half, which only some builds of PoCL have, so that tests meet the same
// types on every system. It offers Intel's clSetKernelArgMemPointerINTEL, which takes SVM pointers.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace {

cl_icd_dispatch pocl;
cl_int launch_width = 0;
cl_mem first_buffer = nullptr;
/// Under FAULT_GROWTH, the latest launch of each queue. The events are never released.
std::map<cl_command_queue, cl_event> last_launches;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Carries out FAULT_ACTION if the settings select this stage and `subject`, a source or a kernel's
/// name. Returns whether they do; the caller then carries out `error`, `skip` or a flip.
bool inject_fault(const std::string& stage, const std::string& subject) {
  if (setting("FAULT_STAGE") != stage || subject.find(setting("FAULT_MATCH")) == std::string::npos)
    return false;
  if (!setting("FAULT_WIDTH").empty() && std::to_string(launch_width) != setting("FAULT_WIDTH"))
    return false;
  if (!setting("FAULT_ONCE").empty() &&
      open(setting("FAULT_ONCE").c_str(), O_CREAT | O_EXCL, 0600) < 0)
    return false;
  const std::string action = setting("FAULT_ACTION");
  // Tests check that a driver's output is reported, without its escape codes.
  std::puts("planted \x1b[31mfault");
  std::fflush(stdout);
  if (action == "crash") {
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (action == "exit") _exit(0);
  while (action == "hang") pause();
  if (action == "dawdle") sleep(3);
  return action != "dawdle";
}

cl_program create_program(cl_context context, cl_uint /*count*/, const char** strings,
                          const size_t* lengths, cl_int* status) {
  std::string source =
      setting("FAULT_PRELUDE") + "\n" +
      std::string(strings[0], lengths != nullptr ? lengths[0] : std::strlen(strings[0]));
  const std::size_t edited =
      setting("FAULT_REPLACE").empty() ? std::string::npos : source.find(setting("FAULT_REPLACE"));
  if (edited != std::string::npos)
    source.replace(edited, setting("FAULT_REPLACE").size(), setting("FAULT_BY"));
  if (inject_fault("build", source)) source += "\n#error planted build failure\n";
  const char* text = source.c_str();
  return pocl.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_program create_from_spirv(cl_context context, const void* module, size_t bytes, cl_int* status) {
  std::string path = (std::filesystem::temp_directory_path() / "faulty-XXXXXX").string();
  close(mkstemp(path.data()));
  std::ofstream(path, std::ios::binary).write(static_cast<const char*>(module), bytes);
  const std::string command = "spirv-dis --no-indent " + path +
                              " | sed -E \"s/$FAULT_SPIRV/$FAULT_BY/\" | " +
                              "spirv-as --target-env spv1.0 -o " + path + " -";
  if (std::system(command.c_str()) != 0) std::abort();
  std::ifstream file(path, std::ios::binary);
  const std::string edited(std::istreambuf_iterator<char>(file), {});
  std::filesystem::remove(path);
  return pocl.clCreateProgramWithIL(context, edited.data(), edited.size(), status);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, void (*notify)(cl_program, void*), void* data) {
  std::string all = setting("FAULT_OPTIONS") + " " + (options != nullptr ? options : "");
  if (setting("FAULT_BY").find("IS_OPTIMISED") != std::string::npos)
    all += all.find("-cl-opt-disable") == std::string::npos ? " -D IS_OPTIMISED=1"
                                                            : " -D IS_OPTIMISED=0";
  return pocl.clBuildProgram(program, count, devices, all.c_str(), notify, data);
}

/// The destructor callbacks that are due.
std::vector<std::function<void()>> late_ends;
std::mutex late_ends_mutex;

cl_int set_late_destructor(cl_mem buffer, void (*notify)(cl_mem, void*), void* data) {
  const auto hold = [](cl_mem /*gone*/, void* call) {
    const std::unique_ptr<std::function<void()>> own(static_cast<std::function<void()>*>(call));
    const std::lock_guard lock(late_ends_mutex);
    late_ends.push_back(*own);
  };
  return pocl.clSetMemObjectDestructorCallback(
      buffer, hold, new std::function<void()>([=] { notify(buffer, data); }));
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  {
    const std::lock_guard lock(late_ends_mutex);
    for (const auto& call : std::exchange(late_ends, {})) call();
  }
  if (index == 0 && size == sizeof launch_width) std::memcpy(&launch_width, value, size);
  if (index == 0 && size == sizeof(void*) && value != nullptr)
    first_buffer = *static_cast<const cl_mem*>(value);
  return pocl.clSetKernelArg(kernel, index, size, value);
}

void wait_for_second_process(const std::filesystem::path& directory) {
  close(creat((directory / std::to_string(getpid())).c_str(), 0600));
  while (std::distance(std::filesystem::directory_iterator(directory), {}) < 2) usleep(1000);
}

/// Notes a launch of `items` work-items, and returns whether FAULT_GROWTH makes it fail.
bool grows_beside_another_queue(cl_command_queue queue, size_t items) {
  static size_t largest = 0;
  if (items <= largest) return false;
  largest = items;
  return std::any_of(last_launches.begin(), last_launches.end(), [&](const auto& last) {
    cl_int status = CL_COMPLETE;
    pocl.clGetEventInfo(last.second, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                        nullptr);
    return last.first != queue && status != CL_COMPLETE;
  });
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
              cl_event* event) {
  std::array<char, 256> name{};
  pocl.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  if (const std::string limit = setting("FAULT_ITEM_SIZE");
      !limit.empty() && local != nullptr &&
      *std::max_element(local, local + dimensions) > std::stoul(limit))
    return CL_INVALID_WORK_ITEM_SIZE;
  if (!setting("FAULT_MEET").empty()) wait_for_second_process(setting("FAULT_MEET"));
  const bool is_faulty = inject_fault("launch", name.data());
  if (is_faulty && !setting("FAULT_FLIP").empty()) {
    unsigned char byte = 0;
    const std::size_t place = std::stoul(setting("FAULT_BYTE"));
    pocl.clEnqueueReadBuffer(queue, first_buffer, CL_TRUE, place, 1, &byte, 0, nullptr, nullptr);
    byte ^= 1U << std::stoi(setting("FAULT_FLIP"));
    pocl.clEnqueueWriteBuffer(queue, first_buffer, CL_TRUE, place, 1, &byte, 0, nullptr, nullptr);
  } else if (is_faulty)
    return setting("FAULT_ACTION") == "skip"
               ? pocl.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event)
               : CL_OUT_OF_RESOURCES;
  const bool watches_growth = !setting("FAULT_GROWTH").empty() && event != nullptr;
  if (watches_growth && grows_beside_another_queue(queue, global[0])) return CL_OUT_OF_RESOURCES;
  const cl_int status = pocl.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                    local, waits, wait_list, event);
  if (watches_growth && status == CL_SUCCESS) pocl.clRetainEvent(last_launches[queue] = *event);
  return status;
}

void corrupt_read(cl_command_queue queue, void* to, size_t size) {
  if (!setting("FAULT_FLIP").empty() && std::stoul(setting("FAULT_BYTE")) < size &&
      inject_fault("read", "")) {
    pocl.clFinish(queue);
    static_cast<unsigned char*>(to)[std::stoul(setting("FAULT_BYTE"))] ^=
        1U << std::stoi(setting("FAULT_FLIP"));
  }
  if (!setting("FAULT_HOST_FP").empty()) std::fesetround(FE_UPWARD);
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                   size_t size, void* to, cl_uint waits, const cl_event* wait_list,
                   cl_event* event) {
  const cl_int status =
      pocl.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, waits, wait_list, event);
  corrupt_read(queue, to, size);
  return status;
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t size, cl_uint waits, const cl_event* wait_list,
                 cl_event* event, cl_int* status) {
  void* to = pocl.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, waits, wait_list,
                                     event, status);
  if ((flags & CL_MAP_READ) != 0) corrupt_read(queue, to, size);
  return to;
}

std::string reported_extensions(cl_device_id device) {
  size_t size = 1;
  pocl.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, nullptr, &size);
  std::string extensions(size - 1, ' ');
  pocl.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, extensions.data(), nullptr);
  const bool denies_sub_groups = setting("FAULT_COLLECTIVES") == "0";
  for (const std::string hidden : {"cl_khr_fp16", denies_sub_groups ? "cl_khr_subgroups" : "",
                                   setting("FAULT_NO_DOUBLE").empty() ? "" : "cl_khr_fp64"}) {
    if (const std::size_t at = extensions.find(hidden); at != std::string::npos)
      extensions.erase(at, hidden.size());
  }
  return setting("FAULT_SRGB").empty() ? extensions : extensions + " cl_khr_srgb_image_writes";
}

cl_int list_only_srgb(cl_context /*context*/, cl_mem_flags /*flags*/, cl_mem_object_type /*type*/,
                      cl_uint /*capacity*/, cl_image_format* formats, cl_uint* count) {
  if (formats != nullptr) *formats = {CL_sRGBA, CL_UNORM_INT8};
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_mem create_linear_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           const cl_image_desc* shape, void* data, cl_int* status) {
  const cl_image_format linear{CL_RGBA, format->image_channel_data_type};
  return pocl.clCreateImage(context, flags, &linear, shape, data, status);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t capacity, void* value,
                   size_t* size) {
  const auto reply = [&](const void* data, size_t bytes) {
    if (value != nullptr) std::memcpy(value, data, std::min(bytes, capacity));
    if (size != nullptr) *size = bytes;
    return CL_SUCCESS;
  };
  const bool is_pocl = setting("FAULT_DRIVER").empty();
  if (name == CL_DEVICE_EXTENSIONS && is_pocl) {
    const std::string extensions = reported_extensions(device);
    return reply(extensions.c_str(), extensions.size() + 1);
  }
  const cl_device_fp_config no_support = 0;
  if (name == CL_DEVICE_HALF_FP_CONFIG && is_pocl) return reply(&no_support, sizeof no_support);
  const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  if (name == CL_DEVICE_TYPE && !setting("FAULT_GPU").empty()) return reply(&gpu, sizeof gpu);
  const std::string collectives = setting("FAULT_COLLECTIVES");
  const cl_bool has_collectives = collectives == "1" ? CL_TRUE : CL_FALSE;
  if (name == CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT && !collectives.empty())
    return reply(&has_collectives, sizeof has_collectives);
  const cl_uint none = 0;
  if ((name == CL_DEVICE_MAX_NUM_SUB_GROUPS && collectives == "0") ||
      (name == CL_DEVICE_IMAGE_SUPPORT && !setting("FAULT_NO_IMAGES").empty()))
    return reply(&none, sizeof none);
  const std::string profile = setting("FAULT_PROFILE");
  if (name == CL_DEVICE_PROFILE && !profile.empty())
    return reply(profile.c_str(), profile.size() + 1);
  const std::string own_name = setting("FAULT_NAME");
  if (name == CL_DEVICE_NAME && !own_name.empty())
    return reply(own_name.c_str(), own_name.size() + 1);
  const std::string version = setting("FAULT_VERSION");
  if (name == CL_DEVICE_VERSION && !version.empty())
    return reply(version.c_str(), version.size() + 1);
  if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES && !setting("FAULT_ITEM_SIZE").empty()) {
    std::array<size_t, 3> sizes{};
    sizes.fill(std::stoul(setting("FAULT_ITEM_SIZE")));
    return reply(sizes.data(), sizeof sizes);
  }
  if (name == CL_DEVICE_SINGLE_FP_CONFIG && !setting("FAULT_FP_CONFIG").empty()) {
    const cl_device_fp_config config = std::stoul(setting("FAULT_FP_CONFIG"));
    return reply(&config, sizeof config);
  }
  return pocl.clGetDeviceInfo(device, name, capacity, value, size);
}

using Lookup = void* (*)(const char*);

/// Loads PoCL and patches its dispatch table. Returns PoCL's clGetExtensionFunctionAddress.
Lookup patch_pocl() {
  inject_fault("load", "");
  void* library =
      dlopen(setting("FAULT_DRIVER").empty() ? "libpocl.so.2" : setting("FAULT_DRIVER").c_str(),
             RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return [](const char*) -> void* { return nullptr; };
  const auto lookup = reinterpret_cast<Lookup>(dlsym(library, "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(lookup("clIcdGetPlatformIDsKHR"))(1, &platform,
                                                                                nullptr);

  cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  pocl = *table;
  const std::size_t into_page = reinterpret_cast<std::size_t>(table) % sysconf(_SC_PAGESIZE);
  mprotect(reinterpret_cast<char*>(table) - into_page, into_page + sizeof *table,
           PROT_READ | PROT_WRITE);
  table->clCreateProgramWithSource = create_program;
  table->clBuildProgram = build_program;
  if (!setting("FAULT_SPIRV").empty()) table->clCreateProgramWithIL = create_from_spirv;
  if (!setting("FAULT_SRGB").empty()) {
    table->clGetSupportedImageFormats = list_only_srgb;
    table->clCreateImage = create_linear_image;
  }
  table->clSetKernelArg = set_argument;
  if (!setting("FAULT_LATE_END").empty())
    table->clSetMemObjectDestructorCallback = set_late_destructor;
  table->clGetExtensionFunctionAddressForPlatform = [](cl_platform_id asked, const char* name) {
    return std::string_view(name) == "clSetKernelArgMemPointerINTEL"
               ? reinterpret_cast<void*>(pocl.clSetKernelArgSVMPointer)
               : pocl.clGetExtensionFunctionAddressForPlatform(asked, name);
  };
  table->clEnqueueNDRangeKernel = launch;
  table->clEnqueueReadBuffer = read_buffer;
  table->clEnqueueMapBuffer = map_buffer;
  table->clGetDeviceInfo = device_info;
  return lookup;
}

}  // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
  static const Lookup lookup = patch_pocl();
  // ocl-icd looks for this one here, since the library does not export it.
  if (std::string_view(func_name) == "clGetPlatformInfo")
    return reinterpret_cast<void*>(pocl.clGetPlatformInfo);
  return lookup(func_name);
}
