#include "host/interposer/dispatch.hpp"

#include <algorithm>
#include <cstring>

#include "host/os/system.hpp"
#include "host/trace/file.hpp"

namespace clprec::interposer {
namespace {

using Lookup = void* (*)(const char*);

struct Drivers {
  std::vector<Lookup> lookups;
  std::vector<cl_platform_id> platforms;
};

/// Each patched table, with a copy from before. It is complete before any hook can run.
std::vector<std::pair<const cl_icd_dispatch*, cl_icd_dispatch>>& tables() {
  static auto* const all = new std::vector<std::pair<const cl_icd_dispatch*, cl_icd_dispatch>>;
  return *all;
}

cl_icd_dispatch* table_of(const void* object) {
  return *static_cast<cl_icd_dispatch* const*>(object);
}

void patch(cl_platform_id platform) {
  cl_icd_dispatch* table = table_of(platform);
  if (std::any_of(tables().begin(), tables().end(),
                  [table](const auto& known) { return known.first == table; }))
    return;
  const std::string text = text_of(table->clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
  int major = 1;
  int minor = 2;
  std::sscanf(text.c_str(), "OpenCL %d.%d", &major, &minor);
  const int version = 100 * major + 10 * minor;
  const std::size_t bytes =
      version >= 300   ? sizeof *table
      : version >= 210 ? offsetof(cl_icd_dispatch, clSetProgramReleaseCallback)
      : version >= 200 ? offsetof(cl_icd_dispatch, clCloneKernel)
                       : offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties);
  std::memcpy(&tables().emplace_back(table, cl_icd_dispatch{}).second, table, bytes);
  if (!os::make_writable(table, bytes))
    return log_gap("a driver whose dispatch table cannot be changed");
  // A newer driver puts tags here, which ask the loader to pass its table by.
  table->clGetPlatformIDs = nullptr;
  hook_buffers(*table, version);
  hook_programs(*table, version);
}

Drivers load_drivers() {
  Drivers drivers;
  const char* setting = std::getenv(trace_drivers_variable);
  for (std::string_view rest = setting != nullptr ? setting : ""; !rest.empty();) {
    const std::string name(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    const auto lookup =
        reinterpret_cast<Lookup>(os::SharedLibrary(name).symbol("clGetExtensionFunctionAddress"));
    const auto list = reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(
        lookup != nullptr ? lookup("clIcdGetPlatformIDsKHR") : nullptr);
    cl_uint count = 0;
    if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_platform_id> platforms(count);
    list(count, platforms.data(), nullptr);
    drivers.lookups.push_back(lookup);
    for (cl_platform_id platform : platforms) {
      patch(platform);
      if (std::count(drivers.platforms.begin(), drivers.platforms.end(), platform) == 0)
        drivers.platforms.push_back(platform);
    }
  }
  return drivers;
}

const Drivers& drivers() {
  static const auto* const all = new Drivers(load_drivers());
  return *all;
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const std::vector<cl_platform_id>& all = drivers().platforms;
  if (count != nullptr) *count = static_cast<cl_uint>(all.size());
  if (platforms != nullptr)
    std::copy_n(all.begin(), std::min<std::size_t>(room, all.size()), platforms);
  return all.empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
}

cl_int describe_platform(cl_platform_id platform, cl_platform_info name, std::size_t room,
                         void* value, std::size_t* size) {
  return table_of(platform)->clGetPlatformInfo(platform, name, room, value, size);
}

}  // namespace

const cl_icd_dispatch& real(const void* object) {
  for (const auto& [table, original] : tables()) {
    if (table == table_of(object)) return original;
  }
  return tables().front().second;
}

}  // namespace clprec::interposer

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
  using namespace clprec::interposer;
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(list_platforms);
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(describe_platform);
  for (const Lookup lookup : drivers().lookups) {
    if (void* function = name.starts_with("clIcd") ? nullptr : lookup(func_name))
      return hooked_extension(nullptr, name, function);
  }
  return nullptr;
}
