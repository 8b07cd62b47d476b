// The two ways in. An ICD loader that has layers takes the recorder as one, and finds its drivers
// as ever. Otherwise the recorder is loaded as a driver, and changes the real drivers' tables.
#include "host/interposer/dispatch.hpp"

#include <CL/cl_layer.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "host/interposer/swap_folder.hpp"
#include "host/os/system.hpp"
#include "host/trace/file.hpp"

namespace clprec::interposer {
namespace {

using Lookup = void* (*)(const char*);

struct Drivers {
  std::vector<Lookup> lookups;
  std::vector<cl_platform_id> platforms;
};

struct Original {
  const Table* changed;
  /// A copy from before the change, and the same with the hooks that swap kernels, if they do.
  Table of_driver{};
  Table below_recorder{};
};
/// A layer has one entry, for any table. The list is complete before any hook can run.
using Originals = std::vector<Original>;

const Original& original_for(const void* object) {
  const Originals& all = only<Originals>();
  for (std::size_t i = 1; i < all.size(); ++i) {
    if (all[i].changed == table_of(object)) return all[i];
  }
  return all.front();
}

/// Returns the first `bytes` of `original` with the recorder's entries in it.
Table hooked_copy(const Table* original, std::size_t bytes) {
  Original& kept = only<Originals>().emplace_back(Original{original});
  std::memcpy(&kept.of_driver, original, std::min(bytes, sizeof(Table)));
  kept.below_recorder = kept.of_driver;
  if (swaps_kernels()) hook_shadows(kept.below_recorder);
  Table table = kept.below_recorder;
  hook_programs(table);
  hook_extensions(table);
  if (std::getenv(trace_path_variable) == nullptr) return table;
  for (const auto hook : {hook_memory, hook_buffer_commands, hook_image_commands, hook_svm_commands,
                          hook_events, hook_kernels})
    hook(table);
  return table;
}

/// An entry that is null leaves the call to the loader.
Table layer_table(const Table* target, std::size_t entries) {
  using Entries = std::array<void*, sizeof(Table) / sizeof(void*)>;
  if (!only<Originals>().empty()) return {};  // The drivers' own tables are changed already.
  auto hooked = std::bit_cast<Entries>(hooked_copy(target, entries * sizeof(void*)));
  const auto kept = std::bit_cast<Entries>(driver(nullptr));
  for (std::size_t i = 0; i < hooked.size(); ++i) {
    if (hooked.at(i) == kept.at(i)) hooked.at(i) = nullptr;
  }
  return std::bit_cast<Table>(hooked);
}

/// A driver's table ends with the functions of its version of OpenCL.
std::size_t table_bytes(cl_platform_id platform) {
  const std::string text =
      text_of(table_of(platform)->clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
  int major = 1;
  int minor = 2;
  std::sscanf(text.c_str(), "OpenCL %d.%d", &major, &minor);
  const int version = 100 * major + 10 * minor;
  return version >= 300   ? sizeof(Table)
         : version >= 210 ? offsetof(Table, clSetProgramReleaseCallback)
         : version >= 200 ? offsetof(Table, clCloneKernel)
                          : offsetof(Table, clCreateCommandQueueWithProperties);
}

void patch(cl_platform_id platform) {
  Table* table = table_of(platform);
  if (std::any_of(only<Originals>().begin(), only<Originals>().end(),
                  [table](const auto& known) { return known.changed == table; }))
    return;
  const std::size_t bytes = table_bytes(platform);
  Table hooked = hooked_copy(table, bytes);
  if (!os::make_writable(table, bytes))
    return log_gap("a driver whose dispatch table cannot be changed");
  // With cl_khr_icd 2.0, tags here ask the loader to pass the table by. No loader calls these.
  hooked.clGetPlatformIDs = nullptr;
  hooked.clUnloadCompiler = nullptr;
  std::memcpy(table, &hooked, bytes);
}

Drivers load_drivers() {
  Drivers drivers;
  const char* setting = std::getenv(trace_drivers_variable);
  const char* replaces = std::getenv(trace_replaces_variable);
  for (std::string_view rest = setting != nullptr ? setting : ""; !rest.empty();) {
    const std::string name(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    const os::SharedLibrary library(name);
    if (!library.problem.empty() && replaces != nullptr &&
        std::strcmp(replaces, drivers_were_named) == 0)
      std::fprintf(stderr, "clprec: the program cannot load a driver of --icd: %s\n",
                   library.problem.c_str());
    const auto lookup = reinterpret_cast<Lookup>(library.symbol("clGetExtensionFunctionAddress"));
    const auto list = reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(
        lookup != nullptr ? lookup("clIcdGetPlatformIDsKHR") : nullptr);
    cl_uint count = 0;
    if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_platform_id> platforms(count);
    list(count, platforms.data(), nullptr);
    drivers.lookups.push_back(lookup);
    for (cl_platform_id platform : platforms) {
      patch(platform);
      if (!std::ranges::contains(drivers.platforms, platform))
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

const Table& real(const void* object) { return original_for(object).below_recorder; }

const Table& driver(const void* object) { return original_for(object).of_driver; }

}  // namespace clprec::interposer

using namespace clprec::interposer;

extern "C" cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t param_value_size,
                                 void* param_value, std::size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION ||
      (param_value != nullptr && param_value_size < sizeof version))
    return CL_INVALID_VALUE;
  if (param_value != nullptr) std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint num_entries, const Table* target_dispatch,
                              cl_uint* num_entries_ret, const Table** layer_dispatch_ret) {
  // Later loaders of this process share the table, so the first must stay loaded.
  static const clprec::os::SharedLibrary loader(
      clprec::os::library_at(__builtin_return_address(0)));
  static const Table table = layer_table(target_dispatch, num_entries);
  *num_entries_ret = sizeof(Table) / sizeof(void*);
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  if (std::getenv(clprec::trace_replaces_variable) == nullptr) {
    // The loader will load the real drivers itself, so the recorder offers no platform.
    if (!clprec::os::library_mentions(clprec::os::library_at(__builtin_return_address(0)),
                                      clprec::layer_entry_name))
      drivers();
    return nullptr;
  }
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(list_platforms);
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(describe_platform);
  for (const Lookup lookup : drivers().lookups) {
    if (void* function = name.starts_with("clIcd") ? nullptr : lookup(func_name))
      return hooked_extension(nullptr, name, function);
  }
  return nullptr;
}
