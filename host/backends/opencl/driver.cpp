// Loads one OpenCL driver, and asks it what it offers.
#include <fmt/format.h>

#include <filesystem>

#include "host/backends/opencl/device.hpp"
#include "host/os/system.hpp"
#include "host/support/temporary_folder.hpp"
#include "reference/numbers/text.hpp"

namespace clprec::backend::opencl {
namespace {

namespace fs = std::filesystem;

bool has_extension(const cl::Device& device, std::string_view name) {
  return fmt::format(" {} ", trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>()))
             .find(fmt::format(" {} ", name)) != std::string::npos;
}

template <class T>
bool query(const cl::Device& device, cl_device_info name, T& value) {
  return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS;
}

std::string hardware_id(const cl::Device& device) {
  std::array<unsigned char, CL_UUID_SIZE_KHR> uuid{};
  if (has_extension(device, "cl_khr_device_uuid") && query(device, CL_DEVICE_UUID_KHR, uuid) &&
      uuid != decltype(uuid){}) {
    return uuid_text(uuid);
  }
  cl_device_pci_bus_info_khr pci{};
  if (has_extension(device, "cl_khr_pci_bus_info") &&
      query(device, CL_DEVICE_PCI_BUS_INFO_KHR, pci)) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.pci_domain, pci.pci_bus, pci.pci_device,
                       pci.pci_function);
  }
  return "";
}

TypeInfo type_info(const cl::Device& device, cl_device_info name, bool supported) {
  cl_device_fp_config config = 0;
  query(device, name, config);  // A device without the type may refuse the query.
  if (!supported) return {};
  const auto has = [config](cl_device_fp_config bit) { return (config & bit) != 0; };
  // A device that leaves the config empty has not claimed to round toward zero.
  return {.supported = name != CL_DEVICE_DOUBLE_FP_CONFIG || config != 0,
          .subnormals = has(CL_FP_DENORM),
          .inf_nan = has(CL_FP_INF_NAN),
          .round_to_nearest = has(CL_FP_ROUND_TO_NEAREST) || !has(CL_FP_ROUND_TO_ZERO),
          .fma = has(CL_FP_FMA),
          .correctly_rounded_divide_sqrt = has(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
          .soft_float = has(CL_FP_SOFT_FLOAT)};
}

/// From OpenCL 3.0 on, CL_DEVICE_OPENCL_C_VERSION leaves out versions with optional features.
std::string highest_c_version(const cl::Device& device) {
  constexpr cl_device_info all_versions = 0x1066;  // CL_DEVICE_OPENCL_C_ALL_VERSIONS
  struct NameVersion {
    cl_uint version;
    std::array<char, 64> name;
  };
  std::array<NameVersion, 32> listed{};
  cl_uint highest = 0;
  if (query(device, all_versions, listed)) {
    for (const NameVersion& one : listed) highest = std::max(highest, one.version);
  }
  if (highest != 0) return fmt::format("{}.{}", highest >> 22, highest >> 12 & 0x3ff);
  const std::string text = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  unsigned major = 1;
  unsigned minor = 0;
  std::sscanf(text.c_str(), "OpenCL C %u.%u", &major, &minor);
  return fmt::format("{}.{}", major, minor);
}

std::string lowest_spirv_version(const cl::Device& device, int opencl) {
  std::string text;
  if ((opencl < 210 && !has_extension(device, "cl_khr_il_program")) ||
      cl::detail::getInfo(clGetDeviceInfo, device(), CL_DEVICE_IL_VERSION, &text) != CL_SUCCESS)
    return "";
  for (const char* version : {"1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"}) {
    if (text.contains(fmt::format("SPIR-V_{}", version))) return version;
  }
  return "";
}

void add_float_atomics(const cl::Device& device, DeviceInfo& info) {
  if (info.c_version < "2.0" || !has_extension(device, "cl_ext_float_atomics")) return;
  constexpr cl_device_info memory_capabilities = 0x1063;  // CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES
  constexpr cl_bitfield device_scope = 1 << 5;
  cl_bitfield scopes = device_scope;
  if (info.opencl() >= 300) query(device, memory_capabilities, scopes);
  // CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, and the same for SINGLE and DOUBLE.
  constexpr std::array<cl_device_info, 3> names{0x4233, 0x4231, 0x4232};
  constexpr cl_bitfield of_local_memory = 0x70000;
  for (std::size_t type = 0; type < names.size(); ++type) {
    cl_bitfield bits = 0;
    query(device, names.at(type), bits);
    info.types.at(type).float_atomics =
        (scopes & device_scope) != 0 ? bits : bits & of_local_memory;
  }
}

DeviceKind kind_of(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::gpu;
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceKind::cpu;
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? DeviceKind::accelerator : DeviceKind::custom;
}

std::string why_unusable(const cl::Device& device) {
  if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) return "the device is not available";
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE)
    return "the device has no compiler";
  const bool little = device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != CL_FALSE;
  return little == (std::endian::native == std::endian::little)
             ? ""
             : "the device's byte order differs from the host's";
}

DeviceInfo device_info(const cl::Device& device, const std::string& platform) {
  DeviceInfo info;
  info.id = hardware_id(device);
  info.platform = platform;
  info.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
  info.vendor = trimmed(device.getInfo<CL_DEVICE_VENDOR>());
  info.version = trimmed(device.getInfo<CL_DEVICE_VERSION>());
  info.driver_version = trimmed(device.getInfo<CL_DRIVER_VERSION>());
  info.kind = kind_of(device.getInfo<CL_DEVICE_TYPE>());
  info.profile = device.getInfo<CL_DEVICE_PROFILE>().starts_with("EMBEDDED")
                     ? OpenClProfile::embedded
                     : OpenClProfile::full;
  if (info.opencl() < 120) {  // Such a device may refuse the queries that follow.
    info.unusable = fmt::format("the device has OpenCL {:.1f}, and clprec needs 1.2 or later",
                                info.opencl() / 100.0);
    return info;
  }
  info.c_version = highest_c_version(device);
  info.unusable = why_unusable(device);
  info.int64 = info.profile == OpenClProfile::full || has_extension(device, "cles_khr_int64");
  info.has_images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE;
  // OpenCL 3.0 made both kinds of collective optional, and added these queries.
  constexpr cl_device_info work_group_functions = 0x1068;  // CL_DEVICE_WORK_GROUP_COLLECTIVE_...
  constexpr cl_device_info most_sub_groups = 0x105C;       // CL_DEVICE_MAX_NUM_SUB_GROUPS
  const auto is_set = [&](cl_device_info name) {
    cl_uint value = 0;
    return info.opencl() >= 300 && info.c_version >= "3.0" && query(device, name, value) &&
           value != 0;
  };
  info.has_work_group_functions = info.c_version.starts_with('2') || is_set(work_group_functions);
  info.has_sub_group_functions =
      (info.c_version >= "2.0" && has_extension(device, "cl_khr_subgroups")) ||
      is_set(most_sub_groups);
  info.types = {type_info(device, CL_DEVICE_HALF_FP_CONFIG, has_extension(device, "cl_khr_fp16")),
                type_info(device, CL_DEVICE_SINGLE_FP_CONFIG, true),
                type_info(device, CL_DEVICE_DOUBLE_FP_CONFIG, true)};
  add_float_atomics(device, info);
  info.has_srgb_writes = has_extension(device, "cl_khr_srgb_image_writes");
  info.spirv_version = lowest_spirv_version(device, info.opencl());
  info.address_bits = static_cast<int>(device.getInfo<CL_DEVICE_ADDRESS_BITS>());
  return info;
}

std::string why_empty(const std::string& platform) {
  if (platform == "rusticl") {
    return "rusticl shows only the drivers named in RUSTICL_ENABLE, such as llvmpipe, radeonsi or "
           "iris";
  }
  if (platform == "Clover") return "Clover needs an AMD Radeon GPU";
  return "the driver found no hardware that it supports and this user may open";
}

struct ClDriver : Driver {
  std::unique_ptr<Device> open(std::size_t platform, std::size_t device) override {
    return open_device(devices.at(platform).at(device),
                       info.platforms[platform].devices.at(device));
  }

  /// By platform, as in `info`.
  std::vector<std::vector<cl::Device>> devices;
};

void add_platform(const cl::Platform& platform, ClDriver& driver) {
  PlatformInfo& info = driver.info.platforms.emplace_back();
  std::vector<cl::Device>& devices = driver.devices.emplace_back();
  try {
    info.name = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
    info.vendor = trimmed(platform.getInfo<CL_PLATFORM_VENDOR>());
    info.version = trimmed(platform.getInfo<CL_PLATFORM_VERSION>());
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) info.devices.push_back(device_info(device, info.name));
  } catch (const cl::Error& error) {
    if (error.err() != CL_DEVICE_NOT_FOUND) info.problem = describe(error);
  }
  if (info.devices.empty() && info.problem.empty()) info.problem = why_empty(info.name);
}

/// The Khronos loader and ocl-icd agree on one way to choose drivers: a directory of .icd files.
std::vector<cl::Platform> platforms_of(const std::string& library) {
  const TemporaryFolder vendors;
  vendors.write("only.icd", library + "\n");
  setenv("OCL_ICD_VENDORS", (vendors.path / "").c_str(), 1);
  setenv("OPENCL_VENDOR_PATH", vendors.path.c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl::Platform> platforms;
  if (count != 0) cl::Platform::get(&platforms);
  return platforms;
}

/// Makes `library` the only driver of this process.
void load_driver(const std::string& library, ClDriver& driver) {
  // The loader drops a driver without a word, so open it here first to learn why.
  const os::SharedLibrary loaded(library);
  if (!loaded.problem.empty()) {
    driver.info.problem = loaded.problem;
    driver.info.missing = driver.info.problem.starts_with(library + ": cannot open");
    return;
  }
  std::error_code error;
  driver.info.library = fs::canonical(loaded.path, error);
  if (loaded.symbol("clGetExtensionFunctionAddress") == nullptr) {
    driver.info.problem =
        library + " is not an OpenCL driver: it lacks clGetExtensionFunctionAddress";
    return;
  }
  for (const cl::Platform& platform : platforms_of(library)) add_platform(platform, driver);
  if (driver.info.platforms.empty()) {
    driver.info.problem =
        "the library loads but offers no platform; its hardware or kernel driver may be missing";
  }
}

}  // namespace

std::string describe(const cl::Error& error) {
#define CLPREC_CODE(name) std::pair<cl_int, std::string_view>(name, #name)
  constexpr std::array names{
      CLPREC_CODE(CL_DEVICE_NOT_AVAILABLE),   CLPREC_CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      CLPREC_CODE(CL_OUT_OF_RESOURCES),       CLPREC_CODE(CL_OUT_OF_HOST_MEMORY),
      CLPREC_CODE(CL_BUILD_PROGRAM_FAILURE),  CLPREC_CODE(CL_INVALID_VALUE),
      CLPREC_CODE(CL_INVALID_COMMAND_QUEUE),  CLPREC_CODE(CL_INVALID_KERNEL_NAME),
      CLPREC_CODE(CL_INVALID_WORK_GROUP_SIZE)};
  for (const auto& [code, name] : names) {
    if (code == error.err()) return fmt::format("{} returned {}", error.what(), name);
  }
  return fmt::format("{} returned error {}", error.what(), error.err());
}

}  // namespace clprec::backend::opencl

std::unique_ptr<clprec::backend::Driver> clprec::backend::load_opencl(const std::string& library) {
  auto driver = std::make_unique<opencl::ClDriver>();
  opencl::translated([&] { opencl::load_driver(library, *driver); });
  return driver;
}
