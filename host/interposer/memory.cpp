#include "host/interposer/memory.hpp"

#include "host/interposer/host_memory.hpp"
#include "host/trace/image.hpp"

namespace clprec::interposer {
namespace {

using Memories = Registry<cl_mem, Memory>;
using Samplers = Registry<cl_sampler, SamplerArgument>;

struct SvmAllocations {
  std::mutex mutex;
  std::map<const char*, Memory> by_start;
};

/// NVIDIA's driver may report that an object is gone only after a new one has its address. So each
/// has a number of its own.
void remember(cl_mem handle, Memory memory, bool owns_buffer) {
  memory.serial = new_id();
  Memories::get().set(handle, memory);
  struct Identity {
    std::uint64_t serial;
    std::uint64_t owned_buffer;
  };
  const auto forget = [](cl_mem gone, void* data) {
    const std::unique_ptr<Identity> own(static_cast<Identity*>(data));
    if (own->owned_buffer != 0) {
      stop_watching(own->owned_buffer);
      log_step(step::Release{own->owned_buffer});
    }
    Memories::get().erase_if(gone,
                             [&own](const Memory& known) { return known.serial == own->serial; });
  };
  auto* identity = new Identity{memory.serial, owns_buffer ? memory.range.buffer : 0};
  if (real(handle).clSetMemObjectDestructorCallback(handle, forget, identity) != CL_SUCCESS)
    delete identity;
}

BufferRange created_buffer(std::size_t bytes, bool is_watched) {
  const BufferRange range{new_id(), 0, bytes};
  log_step(step::Create{range.buffer, bytes, is_watched ? BufferHome::host : BufferHome::driver});
  return range;
}

/// Logs what a new buffer or image takes from the program's memory.
void take_host_data(const Region& whole, cl_mem_flags flags, const HostData& host) {
  if ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    log_all<step::Write>(stored_transfers(whole, host));
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) watch(whole, host, true);
}

bool forbids_writes(cl_mem_flags flags) { return (flags & CL_MEM_READ_ONLY) != 0; }

void note_sub_buffer(cl_mem handle, cl_mem parent, cl_mem_flags flags,
                     const cl_buffer_region& part) {
  Memory memory = memory_of(parent).value_or(Memory{.foreign = "memory that an extension made"});
  memory.range = {memory.range.buffer, memory.range.offset + part.origin, part.size};
  memory.is_read_only = memory.is_read_only || forbids_writes(flags);
  remember(handle, memory, false);
}

void note_image(cl_mem handle, cl_mem_flags flags, const cl_image_format& format,
                const cl_image_desc& given, const void* host) {
  ImageShape shape{given.image_type, format.image_channel_order, format.image_channel_data_type,
                   given.image_width};
  const ImageType* type = image_type_of(shape);
  if (type == nullptr || pixel_bytes(shape) == 0 || given.num_mip_levels > 1 ||
      given.num_samples > 1)
    return note_foreign_memory(handle, "an image with an extension's format, or with mipmaps");
  if (type->has_height) shape.height = given.image_height;
  if (type->has_slices)
    shape.slices = shape.type == CL_MEM_OBJECT_IMAGE3D ? given.image_depth : given.image_array_size;
  if (given.buffer != nullptr) {
    // It shares the memory of a buffer, or of another image.
    Memory memory =
        memory_of(given.buffer).value_or(Memory{.foreign = "memory that an extension made"});
    shape.row_pitch = memory.image ? memory.image->row_pitch : given.image_row_pitch;
    memory.range.bytes = pixels_of(shape).end();
    memory.image = shape;
    return remember(handle, memory, false);
  }
  const ByteBox pixels = pixels_of(shape);
  remember(handle,
           {created_buffer(pixels.bytes(), (flags & CL_MEM_USE_HOST_PTR) != 0), nullptr, shape,
            forbids_writes(flags)},
           true);
  const ByteBox::Size all = with_layers_swapped(shape, {shape.width, shape.height, shape.slices});
  take_host_data(
      image_region(handle, ByteBox::Size{}.data(), all.data()), flags,
      {host, ByteBox::at({}, pixels.size, given.image_row_pitch, given.image_slice_pitch)});
}

cl_image_desc description_of(cl_mem_object_type type, const ByteBox::Size& size, std::size_t rows,
                             std::size_t slices) {
  return {type, size[0], size[1], size[2], 0, rows, slices, 0, 0, {}};
}

void note_sampler(cl_sampler handle) {
  const auto info = [handle](cl_sampler_info name) {
    cl_uint value = 0;
    real(handle).clGetSamplerInfo(handle, name, sizeof value, &value, nullptr);
    return value;
  };
  Samplers::get().set(handle, {0, info(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
                               info(CL_SAMPLER_ADDRESSING_MODE), info(CL_SAMPLER_FILTER_MODE)});
}

void note_svm(const void* pointer, cl_svm_mem_flags flags, std::size_t bytes) {
  // With fine grain, the program needs no map. With atomics, it may even work beside a kernel.
  const bool is_fine = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  const Memory memory =
      (flags & CL_MEM_SVM_ATOMICS) != 0
          ? Memory{{0, 0, bytes}, "SVM with atomics, which the host may change during a launch"}
          : Memory{.range = created_buffer(bytes, is_fine), .is_read_only = forbids_writes(flags)};
  {
    const std::lock_guard lock(only<SvmAllocations>().mutex);
    only<SvmAllocations>().by_start[static_cast<const char*>(pointer)] = memory;
  }
  if (is_fine) watch(svm_region(pointer, bytes), {pointer, ByteBox::flat(0, bytes)}, false);
}

/// The box as a part of the trace's buffer.
Region region_in(const std::optional<Memory>& memory, ByteBox box, decltype(Region::fetch) fetch) {
  const std::size_t room = memory ? memory->range.bytes : 0;
  if (box.bytes() == 0 || box.bytes() > room || box.first >= room || box.end() > room)
    return {0, box};
  box.first += memory->range.offset;
  return {memory->range.buffer, box, std::move(fetch)};
}

void hook_images(Table& table) {
  follow<&Table::clCreateImage>(
      table, [](cl_mem made, auto, auto flags, auto format, auto given, void* host, auto) {
        note_image(made, flags, *format, *given, host);
      });
  follow<&Table::clCreateImageWithProperties>(
      table, [](cl_mem made, auto, auto properties, auto flags, auto format, auto given, void* host,
                auto) {
        properties == nullptr || properties[0] == 0
            ? note_image(made, flags, *format, *given, host)
            : note_foreign_memory(made, "an image with properties");
      });
  follow<&Table::clCreateImage2D>(table, [](cl_mem made, auto, auto flags, auto format, auto width,
                                            auto height, auto rows, void* host, auto) {
    note_image(made, flags, *format,
               description_of(CL_MEM_OBJECT_IMAGE2D, {width, height}, rows, 0), host);
  });
  follow<&Table::clCreateImage3D>(table, [](cl_mem made, auto, auto flags, auto format, auto width,
                                            auto height, auto depth, auto rows, auto slices,
                                            void* host, auto) {
    note_image(made, flags, *format,
               description_of(CL_MEM_OBJECT_IMAGE3D, {width, height, depth}, rows, slices), host);
  });
  const auto is_sampler = [](cl_sampler made, auto...) { note_sampler(made); };
  follow<&Table::clCreateSampler>(table, is_sampler);
  follow<&Table::clCreateSamplerWithProperties>(table, is_sampler);
}

}  // namespace

std::optional<Memory> memory_of(cl_mem handle) { return Memories::get().find(handle); }

std::optional<SamplerArgument> sampler_of(cl_sampler handle) {
  return Samplers::get().find(handle);
}

std::optional<Memory> svm_at(const void* pointer) {
  SvmAllocations& all = only<SvmAllocations>();
  const std::lock_guard lock(all.mutex);
  const auto after = all.by_start.upper_bound(static_cast<const char*>(pointer));
  if (after == all.by_start.begin()) return std::nullopt;
  auto [start, memory] = *std::prev(after);
  const std::size_t offset = static_cast<const char*>(pointer) - start;
  if (offset >= memory.range.bytes) return std::nullopt;
  memory.range = {memory.range.buffer, offset, memory.range.bytes - offset};
  return memory;
}

std::uint64_t forget_svm(const void* pointer) {
  const std::lock_guard lock(only<SvmAllocations>().mutex);
  const auto gone = only<SvmAllocations>().by_start.extract(static_cast<const char*>(pointer));
  return gone ? gone.mapped().range.buffer : 0;
}

void note_buffer(cl_mem handle, const cl_mem_properties* properties, cl_mem_flags flags,
                 std::size_t bytes, const void* host) {
  if (properties != nullptr && properties[0] != 0)
    return note_foreign_memory(handle, "a buffer with properties");
  const bool uses_host = (flags & CL_MEM_USE_HOST_PTR) != 0;
  if (auto shared = uses_host ? svm_at(host) : std::nullopt) {
    shared->range.bytes = bytes;
    return remember(handle, *shared, false);
  }
  remember(handle,
           {.range = created_buffer(bytes, uses_host), .is_read_only = forbids_writes(flags)},
           true);
  take_host_data(buffer_region(handle, ByteBox::flat(0, bytes)), flags,
                 {host, ByteBox::flat(0, bytes)});
}

void note_foreign_memory(cl_mem handle, const char* what) { remember(handle, {{}, what}, false); }

Region buffer_region(cl_mem handle, const ByteBox& box) {
  return region_in(
      memory_of(handle), box, [handle, box](cl_command_queue queue, void* data, auto... events) {
        if (!box.has_gaps())
          return real(queue).clEnqueueReadBuffer(queue, handle, CL_FALSE, box.first, box.bytes(),
                                                 data, events...);
        const ByteBox::Size origin{box.first % box.row_pitch, box.first / box.row_pitch};
        return real(queue).clEnqueueReadBufferRect(
            queue, handle, CL_FALSE, origin.data(), ByteBox::Size{}.data(), box.size.data(),
            box.row_pitch, box.slice_pitch, 0, 0, data, events...);
      });
}

Region image_region(cl_mem handle, const std::size_t* origin, const std::size_t* size) {
  const std::optional<Memory> memory = memory_of(handle);
  if (!memory || !memory->image || origin == nullptr || size == nullptr) return {};
  const ByteBox::Size start{origin[0], origin[1], origin[2]};
  const ByteBox::Size extent{size[0], size[1], size[2]};
  const auto in_bytes = [&shape = *memory->image](ByteBox::Size place) {
    place[0] *= pixel_bytes(shape);
    return with_layers_swapped(shape, place);
  };
  const ByteBox all = pixels_of(*memory->image);
  return region_in(memory,
                   ByteBox::at(in_bytes(start), in_bytes(extent), all.row_pitch, all.slice_pitch),
                   [=](cl_command_queue queue, void* data, auto... events) {
                     return real(queue).clEnqueueReadImage(queue, handle, CL_FALSE, start.data(),
                                                           extent.data(), 0, 0, data, events...);
                   });
}

Region svm_region(const void* pointer, std::size_t bytes) {
  return region_in(svm_at(pointer), ByteBox::flat(0, bytes),
                   [=](cl_command_queue queue, void* data, auto... events) {
                     return real(queue).clEnqueueSVMMemcpy(queue, CL_FALSE, data, pointer, bytes,
                                                           events...);
                   });
}

void hook_memory(Table& table) {
  hook_images(table);
  follow<&Table::clCreateBuffer>(table,
                                 [](cl_mem made, auto, auto flags, auto bytes, void* host, auto) {
                                   note_buffer(made, nullptr, flags, bytes, host);
                                 });
  follow<&Table::clCreateBufferWithProperties>(
      table, [](cl_mem made, auto, auto properties, auto flags, auto bytes, void* host, auto) {
        note_buffer(made, properties, flags, bytes, host);
      });
  follow<&Table::clCreateSubBuffer>(
      table, [](cl_mem made, cl_mem parent, auto flags, auto, const void* part, auto) {
        note_sub_buffer(made, parent, flags, *static_cast<const cl_buffer_region*>(part));
      });
  follow<&Table::clSVMAlloc>(
      table, [](void* made, auto, auto flags, auto bytes, auto) { note_svm(made, flags, bytes); });
  const auto is_shared = [](cl_mem made, auto...) {
    note_foreign_memory(made, "memory shared with graphics");
  };
  follow<&Table::clCreateFromGLBuffer>(table, is_shared);
  follow<&Table::clCreateFromGLTexture>(table, is_shared);
  follow<&Table::clCreateFromGLTexture2D>(table, is_shared);
  follow<&Table::clCreateFromGLTexture3D>(table, is_shared);
  follow<&Table::clCreateFromGLRenderbuffer>(table, is_shared);
  follow<&Table::clCreateFromEGLImageKHR>(table, is_shared);
  follow<&Table::clCreatePipe>(table,
                               [](cl_mem made, auto...) { note_foreign_memory(made, "a pipe"); });
}

}  // namespace clprec::interposer
