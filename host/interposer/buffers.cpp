// The calls that make, change and read memory.
#include <array>
#include <atomic>

#include "host/interposer/dispatch.hpp"

namespace clprec::interposer {
namespace {

using Memories = Registry<cl_mem, Memory>;

struct Mapping {
  BufferRange range;
  bool is_written;
};
using Mappings = Registry<std::pair<cl_mem, void*>, std::vector<Mapping>>;

/// How many user events the program has yet to complete. While there are any, making a call block
/// could deadlock the program.
std::atomic<int> open_user_events = 0;

void forget_when_gone(cl_mem handle, const Memory& memory, bool owns_buffer) {
  Memories::get().set(handle, memory);
  const auto forget = [](cl_mem gone, void* owns) {
    if (const auto known = memory_of(gone); known && owns != nullptr)
      log_step(step::Release{known->range.buffer});
    Memories::get().erase(gone);
  };
  real(handle).clSetMemObjectDestructorCallback(handle, forget, owns_buffer ? handle : nullptr);
}

void add_buffer(cl_mem handle, cl_mem_flags flags, std::size_t bytes, const void* host) {
  const BufferRange range{new_id(), 0, bytes};
  const BufferHome home =
      (flags & CL_MEM_USE_HOST_PTR) != 0 ? BufferHome::host : BufferHome::driver;
  log_step(step::Create{range.buffer, bytes, home});
  if ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    log_step(step::Write{stored_transfer(range, host)});
  forget_when_gone(handle, {range}, true);
}

/// A part of a memory object, as a range of the trace. Its buffer is 0 if the object cannot be
/// replayed.
BufferRange range_in(cl_mem handle, std::size_t offset, std::size_t bytes) {
  const BufferRange whole = memory_of(handle).value_or(Memory()).range;
  return {whole.buffer, whole.offset + offset, bytes};
}

/// Here and in `log_write`, `data` is null if the call returned before the transfer was done.
void log_read(const BufferRange& range, const void* data) {
  if (range.buffer == 0 || range.bytes == 0) return;
  log_step(step::Read{data != nullptr ? stored_transfer(range, data) : Transfer{range}});
}

void log_write(const BufferRange& range, const void* data) {
  if (range.buffer == 0 || range.bytes == 0) return;
  data != nullptr ? log_step(step::Write{stored_transfer(range, data)})
                  : log_gap("a write that waits for a user event");
}

void copy(const BufferRange& from, const BufferRange& to) {
  if (to.buffer == 0) return;
  from.buffer != 0 ? log_step(step::Copy{from, to})
                   : log_gap("a copy from memory that is no plain buffer");
}

/// One side of a rectangular transfer.
struct Rectangle {
  const std::size_t* origin;
  std::size_t row_pitch;
  std::size_t slice_pitch;

  std::size_t offset(const std::size_t* region, std::size_t row, std::size_t slice) const {
    const std::size_t rows = row_pitch != 0 ? row_pitch : region[0];
    return origin[0] + (origin[1] + row) * rows +
           (origin[2] + slice) * (slice_pitch != 0 ? slice_pitch : region[1] * rows);
  }
};

/// Calls `visit` with both offsets and the length of each run of rows that is contiguous in both
/// rectangles.
void for_each_run(const Rectangle& a, const Rectangle& b, const std::size_t* region,
                  const auto& visit) {
  std::array<std::size_t, 3> run{};
  for (std::size_t slice = 0; slice < region[2]; ++slice) {
    for (std::size_t row = 0; row < region[1]; ++row) {
      const std::array next{a.offset(region, row, slice), b.offset(region, row, slice), region[0]};
      if (run[2] != 0 && next[0] == run[0] + run[2] && next[1] == run[1] + run[2]) {
        run[2] += next[2];
        continue;
      }
      if (run[2] != 0) visit(run[0], run[1], run[2]);
      run = next;
    }
  }
  visit(run[0], run[1], run[2]);
}

/// Whether a transfer is to block. A read's data can be logged only once it has arrived, so reads
/// are made to block unless a user event is open.
cl_bool may_block(cl_bool blocks) {
  return blocks == CL_TRUE || open_user_events == 0 ? CL_TRUE : CL_FALSE;
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset,
                   std::size_t bytes, void* data, cl_uint waits, const cl_event* list,
                   cl_event* event) {
  blocks = may_block(blocks);
  const cl_int status = real(queue).clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, data,
                                                        waits, list, event);
  if (status == CL_SUCCESS)
    log_read(range_in(buffer, offset, bytes), blocks == CL_TRUE ? data : nullptr);
  return status;
}

void log_rectangle(decltype(log_read)& log, cl_mem buffer, cl_bool is_there, const Rectangle& ours,
                   const Rectangle& hosts, const std::size_t* region, const void* data) {
  for_each_run(ours, hosts, region,
               [&](std::size_t offset, std::size_t host_offset, std::size_t bytes) {
                 log(range_in(buffer, offset, bytes),
                     is_there == CL_TRUE ? static_cast<const char*>(data) + host_offset : nullptr);
               });
}

cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                      const std::size_t* origin, const std::size_t* host_origin,
                      const std::size_t* region, std::size_t rows, std::size_t slices,
                      std::size_t host_rows, std::size_t host_slices, void* data, cl_uint waits,
                      const cl_event* list, cl_event* event) {
  blocks = may_block(blocks);
  const cl_int status =
      real(queue).clEnqueueReadBufferRect(queue, buffer, blocks, origin, host_origin, region, rows,
                                          slices, host_rows, host_slices, data, waits, list, event);
  if (status == CL_SUCCESS)
    log_rectangle(log_read, buffer, blocks, {origin, rows, slices},
                  {host_origin, host_rows, host_slices}, region, data);
  return status;
}

/// Even a map for writing is logged as a read, since the host sees the old data unless it asks to
/// discard it.
void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                 std::size_t offset, std::size_t bytes, cl_uint waits, const cl_event* list,
                 cl_event* event, cl_int* status) {
  blocks = may_block(blocks);
  void* data = real(queue).clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, bytes, waits,
                                              list, event, status);
  if (data == nullptr) return data;
  const BufferRange range = range_in(buffer, offset, bytes);
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0)
    log_read(range, blocks == CL_TRUE ? data : nullptr);
  Mappings::get().change({buffer, data}, [&](auto& open) {
    open.push_back({range, flags != CL_MAP_READ});
  });
  return data;
}

cl_int unmap(cl_command_queue queue, cl_mem buffer, void* data, cl_uint waits, const cl_event* list,
             cl_event* event) {
  std::vector<Mapping> open = Mappings::get().find({buffer, data}).value_or(std::vector<Mapping>());
  if (!open.empty()) {
    if (open.back().is_written) log_write(open.back().range, data);
    open.pop_back();
    open.empty() ? Mappings::get().erase({buffer, data})
                 : Mappings::get().set({buffer, data}, open);
  }
  return real(queue).clEnqueueUnmapMemObject(queue, buffer, data, waits, list, event);
}

void hook_transfers(cl_icd_dispatch& table) {
  using Table = cl_icd_dispatch;
  table.clEnqueueReadBuffer = read_buffer;
  table.clEnqueueReadBufferRect = read_rectangle;
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueUnmapMemObject = unmap;
  follow<&Table::clEnqueueWriteBuffer>(
      table, [](cl_int, auto, cl_mem buffer, cl_bool blocks, auto offset, auto bytes,
                const void* data, auto...) {
        log_write(range_in(buffer, offset, bytes), may_block(blocks) == CL_TRUE ? data : nullptr);
      });
  follow<&Table::clEnqueueWriteBufferRect>(
      table,
      [](cl_int, auto, cl_mem buffer, cl_bool blocks, auto origin, auto host_origin, auto region,
         auto rows, auto slices, auto host_rows, auto host_slices, const void* data, auto...) {
        log_rectangle(log_write, buffer, may_block(blocks), {origin, rows, slices},
                      {host_origin, host_rows, host_slices}, region, data);
      });
  follow<&Table::clEnqueueCopyBuffer>(
      table,
      [](cl_int, auto, cl_mem from, cl_mem to, auto from_offset, auto offset, auto bytes, auto...) {
        copy(range_in(from, from_offset, bytes), range_in(to, offset, bytes));
      });
  follow<&Table::clEnqueueCopyBufferRect>(
      table, [](cl_int, auto, cl_mem from, cl_mem to, auto from_origin, auto origin, auto region,
                auto from_rows, auto from_slices, auto rows, auto slices, auto...) {
        for_each_run({from_origin, from_rows, from_slices}, {origin, rows, slices}, region,
                     [&](auto from_offset, auto offset, auto bytes) {
                       copy(range_in(from, from_offset, bytes), range_in(to, offset, bytes));
                     });
      });
  follow<&Table::clEnqueueFillBuffer>(table, [](cl_int, auto, cl_mem buffer, const void* pattern,
                                                auto size, auto offset, auto bytes, auto...) {
    if (const BufferRange range = range_in(buffer, offset, bytes); range.buffer != 0 && bytes != 0)
      log_step(step::Fill{range, {static_cast<const char*>(pattern), size}});
  });
  follow<&Table::clEnqueueCopyImageToBuffer>(table,
                                             [](auto...) { log_gap("a copy from an image"); });
  follow<&Table::clCreateUserEvent>(table, [](auto...) { ++open_user_events; });
  follow<&Table::clSetUserEventStatus>(table, [](auto...) { --open_user_events; });
}

}  // namespace

std::optional<Memory> memory_of(cl_mem handle) { return Memories::get().find(handle); }

void hook_buffers(cl_icd_dispatch& table, int version) {
  using Table = cl_icd_dispatch;
  hook_transfers(table);
  follow<&Table::clCreateBuffer>(table, [](cl_mem made, auto, auto flags, auto bytes, void* host,
                                           auto) { add_buffer(made, flags, bytes, host); });
  follow<&Table::clCreateSubBuffer>(
      table, [](cl_mem made, cl_mem parent, auto, auto, const void* info, auto) {
        const auto [offset, bytes] = *static_cast<const cl_buffer_region*>(info);
        forget_when_gone(
            made, {range_in(parent, offset, bytes), memory_of(parent).value_or(Memory()).foreign},
            false);
      });
  const auto is_image = [](cl_mem made, auto...) {
    forget_when_gone(made, {{}, "an image"}, false);
  };
  const auto is_shared = [](cl_mem made, auto...) {
    forget_when_gone(made, {{}, "memory shared with graphics"}, false);
  };
  follow<&Table::clCreateImage>(table, is_image);
  follow<&Table::clCreateImage2D>(table, is_image);
  follow<&Table::clCreateImage3D>(table, is_image);
  follow<&Table::clCreateFromGLBuffer>(table, is_shared);
  follow<&Table::clCreateFromGLTexture>(table, is_shared);
  follow<&Table::clCreateFromGLTexture2D>(table, is_shared);
  follow<&Table::clCreateFromGLTexture3D>(table, is_shared);
  follow<&Table::clCreateFromGLRenderbuffer>(table, is_shared);
  if (version < 200) return;
  follow<&Table::clCreatePipe>(table, [](cl_mem made, auto...) {
    forget_when_gone(made, {{}, "a pipe"}, false);
  });
  if (version < 300) return;
  follow<&Table::clCreateImageWithProperties>(table, is_image);
  follow<&Table::clCreateBufferWithProperties>(
      table, [](cl_mem made, auto, auto properties, auto flags, auto bytes, void* host, auto) {
        properties == nullptr || properties[0] == 0
            ? add_buffer(made, flags, bytes, host)
            : forget_when_gone(made, {{}, "a buffer with properties"}, false);
      });
}

}  // namespace clprec::interposer
