// The commands that read, write, copy, fill and map buffers, images and SVM.
#include "host/interposer/host_memory.hpp"

namespace clprec::interposer {
namespace {

/// Before `send`: logs the command as a read. `host` gives where the data goes, after `send`.
void log_read(Command& command, const Region& region, const std::function<HostData()>& host) {
  if (region.buffer == 0) return;
  if (command.blocks)
    return command.in_turn([=] { log_all<step::Read>(stored_transfers(region, host())); });
  std::vector<Transfer> transfers = snapshot_before(command, region, host);
  if (transfers.empty()) transfers = awaited_transfers(region);
  command.in_turn([transfers] { log_all<step::Read>(transfers); });
}

void read_region(Command& command, cl_bool blocks, const Region& region, const HostData& host) {
  command.blocks = blocks != CL_FALSE;
  note_use(command, region.buffer, Use::transfers);
  log_read(command, region, [host] { return host; });
  command.send();
}

void write_region(Command& command, cl_bool blocks, const Region& region, const HostData& host) {
  command.blocks = blocks != CL_FALSE;
  note_use(command, region.buffer, Use::transfers, host);
  !command.blocks&& is_being_filled(host)
      ? log_write_by_snapshot(command, region)
      : command.in_turn([=] { log_all<step::Write>(stored_transfers(region, host)); });
  command.send();
}

void copy_region(Command& command, const Region& from, const Region& to) {
  note_use(command, from.buffer, Use::reads);
  note_use(command, to.buffer, Use::writes);
  if (!command.send() || to.buffer == 0) return;
  if (from.buffer == 0) return log_gap("a copy from memory that cannot be replayed");
  for_each_run(from.box, to.box, [&](std::size_t source, std::size_t offset, std::size_t bytes) {
    command.log(step::Copy{{from.buffer, source, bytes}, {to.buffer, offset, bytes}});
  });
}

void fill_region(Command& command, const Region& region, const void* pattern, std::size_t size) {
  note_use(command, region.buffer, Use::writes);
  if (command.send() && region.buffer != 0)
    command.log(step::Fill{{region.buffer, region.box.first, region.box.bytes()},
                           {static_cast<const char*>(pattern), size}});
}

/// Even a map for writing is logged as a read, since the host sees the old data unless it asks to
/// discard it.
void map_region(Command& command, cl_mem handle, cl_bool blocks, cl_map_flags flags,
                const Region& region, const std::function<HostData()>& host) {
  command.blocks = blocks != CL_FALSE;
  note_use(command, region.buffer, Use::transfers);
  if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0) log_read(command, region, host);
  if (command.send() && region.buffer != 0)
    note_mapping(handle, {region, host(), flags != CL_MAP_READ});
}

void unmap_region(Command& command, cl_mem handle, const void* address) {
  if (const std::optional<Mapping> mapping = take_mapping(handle, address)) {
    const auto& [region, host, is_written, is_watched] = *mapping;
    if (is_watched) stop_watching(region.buffer, host.begin());
    note_use(command, region.buffer, Use::transfers, host);
    if (is_written && is_being_filled(host)) {
      log_write_by_snapshot(command, region);
    } else if (is_written) {
      // The data is stored now, since the call may take the memory away.
      command.in_turn(
          [transfers = stored_transfers(region, host)] { log_all<step::Write>(transfers); });
    }
  }
  command.send();
}

ByteBox rectangle(const std::size_t* origin, const std::size_t* size, std::size_t rows,
                  std::size_t slices) {
  if (origin == nullptr || size == nullptr) return {};
  return ByteBox::at({origin[0], origin[1], origin[2]}, {size[0], size[1], size[2]}, rows, slices);
}

Region flat_region(cl_mem buffer, std::size_t offset, std::size_t bytes) {
  return buffer_region(buffer, ByteBox::flat(offset, bytes));
}

/// The part of a buffer that a copy to or from this part of an image takes.
Region region_like(const Region& image, cl_mem buffer, std::size_t offset) {
  return buffer_region(buffer, ByteBox::at({offset}, image.box.size));
}

HostData pixels_at(const void* data, const Region& image, std::size_t rows, std::size_t slices) {
  return {data, ByteBox::at({}, image.box.size, rows, slices)};
}

void copy_svm(Command& command, cl_bool blocks, void* to, const void* from, std::size_t bytes) {
  const ByteBox all = ByteBox::flat(0, bytes);
  if (!svm_at(from)) return write_region(command, blocks, svm_region(to, bytes), {from, all});
  if (!svm_at(to)) return read_region(command, blocks, svm_region(from, bytes), {to, all});
  command.blocks = blocks != CL_FALSE;
  copy_region(command, svm_region(from, bytes), svm_region(to, bytes));
}

void release_svm(std::uint64_t buffer) {
  if (buffer == 0) return;
  stop_watching(buffer);
  log_step(step::Release{buffer});
}

}  // namespace

void hook_buffer_commands(Table& table) {
  take_over<&Table::clEnqueueReadBuffer>(
      table, [](Command& command, cl_mem buffer, cl_bool blocks, auto offset, auto bytes,
                const void* data, auto...) {
        read_region(command, blocks, flat_region(buffer, offset, bytes),
                    {data, ByteBox::flat(0, bytes)});
      });
  take_over<&Table::clEnqueueWriteBuffer>(
      table, [](Command& command, cl_mem buffer, cl_bool blocks, auto offset, auto bytes,
                const void* data, auto...) {
        write_region(command, blocks, flat_region(buffer, offset, bytes),
                     {data, ByteBox::flat(0, bytes)});
      });
  take_over<&Table::clEnqueueReadBufferRect>(
      table,
      [](Command& command, cl_mem buffer, cl_bool blocks, auto origin, auto host_origin, auto size,
         auto rows, auto slices, auto host_rows, auto host_slices, const void* data, auto...) {
        read_region(command, blocks, buffer_region(buffer, rectangle(origin, size, rows, slices)),
                    {data, rectangle(host_origin, size, host_rows, host_slices)});
      });
  take_over<&Table::clEnqueueWriteBufferRect>(
      table,
      [](Command& command, cl_mem buffer, cl_bool blocks, auto origin, auto host_origin, auto size,
         auto rows, auto slices, auto host_rows, auto host_slices, const void* data, auto...) {
        write_region(command, blocks, buffer_region(buffer, rectangle(origin, size, rows, slices)),
                     {data, rectangle(host_origin, size, host_rows, host_slices)});
      });
  take_over<&Table::clEnqueueCopyBuffer>(
      table, [](Command& command, cl_mem from, cl_mem to, auto from_offset, auto offset, auto bytes,
                auto...) {
        copy_region(command, flat_region(from, from_offset, bytes), flat_region(to, offset, bytes));
      });
  take_over<&Table::clEnqueueCopyBufferRect>(
      table, [](Command& command, cl_mem from, cl_mem to, auto from_origin, auto origin, auto size,
                auto from_rows, auto from_slices, auto rows, auto slices, auto...) {
        copy_region(command,
                    buffer_region(from, rectangle(from_origin, size, from_rows, from_slices)),
                    buffer_region(to, rectangle(origin, size, rows, slices)));
      });
  take_over<&Table::clEnqueueFillBuffer>(
      table,
      [](Command& command, cl_mem buffer, const void* pattern, auto size, auto offset, auto bytes,
         auto...) { fill_region(command, flat_region(buffer, offset, bytes), pattern, size); });
  take_over<&Table::clEnqueueMapBuffer>(table, [](Command& command, cl_mem buffer, cl_bool blocks,
                                                  auto flags, auto offset, auto bytes, auto...) {
    map_region(command, buffer, blocks, flags, flat_region(buffer, offset, bytes),
               [&command, bytes] { return HostData{command.mapped, ByteBox::flat(0, bytes)}; });
  });
  take_over<&Table::clEnqueueUnmapMemObject>(
      table, [](Command& command, cl_mem handle, const void* address, auto...) {
        unmap_region(command, handle, address);
      });
}

void hook_image_commands(Table& table) {
  take_over<&Table::clEnqueueReadImage>(
      table, [](Command& command, cl_mem image, cl_bool blocks, auto origin, auto size, auto rows,
                auto slices, const void* data, auto...) {
        const Region region = image_region(image, origin, size);
        read_region(command, blocks, region, pixels_at(data, region, rows, slices));
      });
  take_over<&Table::clEnqueueWriteImage>(
      table, [](Command& command, cl_mem image, cl_bool blocks, auto origin, auto size, auto rows,
                auto slices, const void* data, auto...) {
        const Region region = image_region(image, origin, size);
        write_region(command, blocks, region, pixels_at(data, region, rows, slices));
      });
  take_over<&Table::clEnqueueCopyImage>(
      table, [](Command& command, cl_mem from, cl_mem to, auto from_origin, auto origin, auto size,
                auto...) {
        copy_region(command, image_region(from, from_origin, size), image_region(to, origin, size));
      });
  take_over<&Table::clEnqueueCopyImageToBuffer>(
      table, [](Command& command, cl_mem image, cl_mem buffer, auto origin, auto size, auto offset,
                auto...) {
        const Region from = image_region(image, origin, size);
        // The size of a foreign image's pixels is unknown, so one byte stands for its data.
        copy_region(
            command, from,
            from.buffer != 0 ? region_like(from, buffer, offset) : flat_region(buffer, offset, 1));
      });
  take_over<&Table::clEnqueueCopyBufferToImage>(
      table, [](Command& command, cl_mem buffer, cl_mem image, auto offset, auto origin, auto size,
                auto...) {
        const Region to = image_region(image, origin, size);
        copy_region(command, region_like(to, buffer, offset), to);
      });
  // How a colour is rounded to the image's format is up to the driver.
  take_over<&Table::clEnqueueFillImage>(
      table, [](Command& command, cl_mem image, auto /*colour*/, auto origin, auto size, auto...) {
        const Region region = image_region(image, origin, size);
        note_use(command, region.buffer, Use::writes);
        log_write_by_snapshot(command, region);
        command.send();
      });
  take_over<&Table::clEnqueueMapImage>(
      table, [](Command& command, cl_mem image, cl_bool blocks, auto flags, auto origin, auto size,
                const std::size_t* rows, const std::size_t* slices, auto...) {
        const Region region = image_region(image, origin, size);
        map_region(command, image, blocks, flags, region, [&command, region, rows, slices] {
          return pixels_at(command.mapped, region, *rows, slices != nullptr ? *slices : 0);
        });
      });
}

void hook_svm_commands(Table& table) {
  take_over<&Table::clEnqueueSVMMemcpy>(
      table, [](Command& command, cl_bool blocks, void* to, const void* from, auto bytes, auto...) {
        copy_svm(command, blocks, to, from, bytes);
      });
  take_over<&Table::clEnqueueSVMMemFill>(
      table, [](Command& command, void* to, const void* pattern, auto size, auto bytes, auto...) {
        fill_region(command, svm_region(to, bytes), pattern, size);
      });
  take_over<&Table::clEnqueueSVMMap>(
      table, [](Command& command, cl_bool blocks, auto flags, void* address, auto bytes, auto...) {
        map_region(command, nullptr, blocks, flags, svm_region(address, bytes),
                   [=] { return HostData{address, ByteBox::flat(0, bytes)}; });
      });
  take_over<&Table::clEnqueueSVMUnmap>(table, [](Command& command, void* address, auto...) {
    unmap_region(command, nullptr, address);
  });
  // With a callback, the program frees the memory itself.
  take_over<&Table::clEnqueueSVMFree>(
      table, [](Command& command, cl_uint count, void** addresses, auto callback, auto...) {
        for (cl_uint i = 0; callback == nullptr && addresses != nullptr && i < count; ++i)
          command.in_turn([buffer = forget_svm(addresses[i])] { release_svm(buffer); });
        command.send();
      });
  if (table.clSVMFree == nullptr) return;
  table.clSVMFree = [](cl_context context, void* address) {
    release_svm(forget_svm(address));
    real(context).clSVMFree(context, address);
  };
}

}  // namespace clprec::interposer
