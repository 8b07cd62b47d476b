// The functions of extensions that make memory or programs, set arguments, or change memory. A
// program calls them directly, so each is wrapped when it is looked up.
#include <array>

#include "host/interposer/memory.hpp"
#include "host/interposer/programs.hpp"
#include "host/interposer/swap_folder.hpp"

namespace clprec::interposer {
namespace {

enum class Action : std::uint8_t {
  makes_buffer,
  makes_buffer_with_properties,
  makes_foreign_memory,
  makes_program,
  sets_pointer,
  /// It changes memory or launches kernels in a way that the trace does not show.
  leaves_gap,
};

struct Extension {
  std::string_view name;
  /// How many parameters it has. The first is an OpenCL object, and all are integers or pointers.
  std::size_t parameters;
  Action action;
  /// What messages call the memory, the pointer or the gap.
  const char* what = nullptr;
};

constexpr const char* graphics = "memory shared with graphics";
constexpr auto extensions = std::to_array<Extension>({
    {"clCreateBufferNV", 6, Action::makes_buffer},
    {"clCreateBufferWithPropertiesINTEL", 6, Action::makes_buffer_with_properties},
    {"clImportMemoryARM", 6, Action::makes_foreign_memory, "imported memory"},
    {"clCreateFromVA_APIMediaSurfaceINTEL", 5, Action::makes_foreign_memory, graphics},
    {"clConvertImageAMD", 4, Action::makes_foreign_memory, "a converted image"},
    {"clCreateBufferFromImageAMD", 3, Action::makes_foreign_memory, "a buffer made of an image"},
    {"clGetPlaneFromImageAMD", 4, Action::makes_foreign_memory, "a plane of an image"},
    {"clCreateProgramWithILKHR", 4, Action::makes_program},
    {"clCreateProgramWithAssemblyAMD", 5, Action::makes_program},
    {"clSetKernelArgMemPointerINTEL", 3, Action::sets_pointer, "unified shared memory (USM)"},
    {"clSetKernelArgSVMPointerARM", 3, Action::sets_pointer, "Arm's shared virtual memory"},
    {"clSetKernelArgDevicePointerEXT", 3, Action::sets_pointer, "a device address"},
    {"clEnqueueCommandBufferKHR", 6, Action::leaves_gap, "a command buffer"},
    {"clEnqueueCopyBufferP2PAMD", 9, Action::leaves_gap, "a copy between two devices"},
    {"clEnqueueWriteSignalAMD", 7, Action::leaves_gap, "a signal that is written to a buffer"},
});

/// The drivers' own functions, keyed by the driver's table and the index in `extensions`. The entry
/// with a null table is the one that was looked up last.
using OwnFunctions = Registry<std::pair<const Table*, std::size_t>, void*>;

/// Every integer and pointer travels as one of these, in the calling conventions of 64-bit Linux.
template <std::size_t>
using Word = void*;

template <std::size_t place>
void note_call(void* result, const std::array<void*, extensions[place].parameters>& words) {
  constexpr Extension extension = extensions[place];
  const auto number = [&words](std::size_t i) {
    return reinterpret_cast<std::uintptr_t>(words.at(i));
  };
  auto* const memory = static_cast<cl_mem>(result);
  if constexpr (extension.action == Action::makes_buffer) {
    note_buffer(memory, nullptr, number(1), number(3), words[4]);
  } else if constexpr (extension.action == Action::makes_buffer_with_properties) {
    note_buffer(memory, static_cast<cl_mem_properties*>(words[1]), number(2), number(3), words[4]);
  } else if constexpr (extension.action == Action::makes_foreign_memory) {
    note_foreign_memory(memory, extension.what);
  } else if constexpr (extension.action == Action::makes_program) {
    note_sourceless(static_cast<cl_program>(result));
  } else if constexpr (extension.action == Action::sets_pointer) {
    note_foreign_argument(static_cast<cl_kernel>(words[0]), static_cast<cl_uint>(number(1)),
                          extension.what);
  } else {
    log_gap(extension.what);
  }
}

template <std::size_t place, std::size_t... indices>
auto wrapper(Word<indices>... word) {
  using Result =
      std::conditional_t<(extensions[place].action < Action::sets_pointer), void*, cl_int>;
  const std::array<void*, sizeof...(indices)> words{word...};
  // Unlike the others, clEnqueueCommandBufferKHR has its object third.
  const void* object = words[extensions[place].name == "clEnqueueCommandBufferKHR" ? 2 : 0];
  OwnFunctions& known = OwnFunctions::get();
  void* own = known.find({table_of(object), place}).value_or(known.find({nullptr, place}).value());
  const auto call = reinterpret_cast<Result (*)(Word<indices>...)>(own);
  const Result result = call(word...);
  if constexpr (extensions[place].action == Action::sets_pointer) {
    if (const auto [shadow, added] = shadow_of(static_cast<cl_kernel>(words[0])); shadow != nullptr)
      reinterpret_cast<cl_int (*)(cl_kernel, cl_uint, void*)>(own)(
          shadow, reinterpret_cast<std::uintptr_t>(words[1]) + added, words[2]);
  }
  if (extensions[place].name == "clEnqueueCommandBufferKHR" && swaps_kernels())
    send_notice({0, "in a command buffer", "clprec cannot swap the kernels of a command buffer"});
  if constexpr (std::is_pointer_v<Result>) {
    if (result != nullptr) note_call<place>(result, words);
  } else if (result == CL_SUCCESS) {
    note_call<place>(nullptr, words);
  }
  return result;
}

template <std::size_t place, std::size_t... indices>
void* wrapper_address(std::index_sequence<indices...> /*parameters*/) {
  return reinterpret_cast<void*>(&wrapper<place, indices...>);
}

template <std::size_t... places>
std::array<void*, sizeof...(places)> all_wrappers(std::index_sequence<places...> /*rows*/) {
  return {wrapper_address<places>(std::make_index_sequence<extensions[places].parameters>())...};
}

}  // namespace

void* hooked_extension(cl_platform_id platform, std::string_view name, void* function) {
  const auto wrappers = all_wrappers(std::make_index_sequence<extensions.size()>());
  for (std::size_t place = 0; function != nullptr && place < extensions.size(); ++place) {
    if (name != extensions.at(place).name || function == wrappers.at(place)) continue;
    OwnFunctions::get().set({nullptr, place}, function);
    OwnFunctions::get().set({table_of(platform), place}, function);
    return wrappers.at(place);
  }
  return function;
}

void hook_extensions(Table& table) {
  if (table.clGetExtensionFunctionAddressForPlatform != nullptr) {
    table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
      void* own = real(platform).clGetExtensionFunctionAddressForPlatform(platform, name);
      return own != nullptr ? hooked_extension(platform, name, own) : nullptr;
    };
  }
  // This one has no object, so a loader calls it only in a layer.
  table.clGetExtensionFunctionAddress = [](const char* name) {
    void* own = real(nullptr).clGetExtensionFunctionAddress(name);
    return own != nullptr ? hooked_extension(nullptr, name, own) : nullptr;
  };
}

}  // namespace clprec::interposer
