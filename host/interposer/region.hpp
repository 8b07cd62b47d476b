// The parts of memory that commands name, and how their data gets into the trace.
#pragma once

#include "host/interposer/command.hpp"
#include "host/trace/box.hpp"

namespace clprec::interposer {

/// A part of a buffer, an image or SVM.
struct Region {
  /// The trace's buffer. It is 0 if the memory cannot be replayed, or the part does not lie in it.
  std::uint64_t buffer = 0;
  ByteBox box{};
  /// Enqueues a read of the region, without gaps, that does not block.
  std::function<cl_int(cl_command_queue, void* data, cl_uint count, const cl_event* list,
                       cl_event*)>
      fetch{};
};

/// The program's memory that holds a region's data.
struct HostData {
  const void* base = nullptr;
  ByteBox box{};

  const char* begin() const { return static_cast<const char*>(base) + box.first; }
  const char* end() const { return static_cast<const char*>(base) + box.end(); }
};

/// One transfer for each contiguous run of the region, with its data stored in the trace.
std::vector<Transfer> stored_transfers(const Region& region, const HostData& host);
/// The same with tickets in place of data, and the call that then supplies the data, without gaps.
std::vector<Transfer> awaited_transfers(const Region& region);
void log_arrivals(const std::vector<Transfer>& transfers, std::string_view data);

template <class Kind>
void log_all(const std::vector<Transfer>& transfers, bool is_direct = false) {
  for (Transfer transfer : transfers) {
    transfer.is_direct = is_direct;
    log_step(Kind{std::move(transfer)});
  }
}

/// A snapshot is a read of the recorder's own, into its own memory. It gives the data of a command
/// that does not block, since the program may free or change its copy as soon as that ends.
///
/// Before `send`: takes a snapshot just before the command runs. `filled` gives the memory that the
/// command fills, if any, and is called after `send`. Empty if the driver refuses the read.
std::vector<Transfer> snapshot_before(Command& command, const Region& region,
                                      std::function<HostData()> filled = {});
/// Before `send`: logs the command as a write of what a snapshot finds in the region after it.
void log_write_by_snapshot(Command& command, const Region& region);
/// Whether a command that has not ended is going to fill some of this memory.
bool is_being_filled(const HostData& host);
/// Logs the data of the snapshots that have arrived.
void collect_snapshots();

}  // namespace clprec::interposer
