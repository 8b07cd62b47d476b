#include "host/interposer/region.hpp"

#include <algorithm>
#include <atomic>

namespace clprec::interposer {
namespace {

struct Snapshot {
  std::vector<Transfer> transfers;
  /// The driver writes here until `ends` has ended.
  std::string data;
  Event ends{};
  HostData filled{};
  std::atomic<bool> is_collected = false;
};
using SnapshotPointer = std::shared_ptr<Snapshot>;

struct Snapshots {
  std::mutex mutex;
  std::vector<SnapshotPointer> pending;

  void add(const SnapshotPointer& snapshot) {
    const std::lock_guard lock(mutex);
    pending.push_back(snapshot);
  }
  std::vector<SnapshotPointer> all() {
    const std::lock_guard lock(mutex);
    return pending;
  }
};

/// One transfer for each run, without data.
std::vector<Transfer> transfers_of(const Region& region) {
  std::vector<Transfer> transfers;
  if (region.buffer == 0) return transfers;
  for_each_run(region.box, region.box.packed(), [&](std::size_t offset, auto, std::size_t bytes) {
    transfers.push_back({{region.buffer, offset, bytes}});
  });
  return transfers;
}

/// Null if the driver refuses the read.
SnapshotPointer take_snapshot(cl_command_queue queue, const Region& region, cl_uint count,
                              const cl_event* list) {
  if (region.buffer == 0) return nullptr;
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->transfers = awaited_transfers(region);
  snapshot->data.resize(region.box.bytes());
  cl_event event = nullptr;
  if (region.fetch(queue, snapshot->data.data(), count, list, &event) != CL_SUCCESS) return nullptr;
  snapshot->ends = owned_event(event);
  only<Snapshots>().add(snapshot);
  return snapshot;
}

}  // namespace

std::vector<Transfer> stored_transfers(const Region& region, const HostData& host) {
  std::vector<Transfer> transfers = transfers_of(region);
  if (transfers.empty()) return transfers;
  const std::string copy =
      host.box.has_gaps() ? gathered(static_cast<const char*>(host.base), host.box) : "";
  const char* next = copy.empty() ? host.begin() : copy.data();
  for (Transfer& transfer : transfers) {
    transfer.pieces = stored_pieces({next, transfer.range.bytes});
    next += transfer.range.bytes;
  }
  return transfers;
}

std::vector<Transfer> awaited_transfers(const Region& region) {
  std::vector<Transfer> transfers = transfers_of(region);
  for (Transfer& transfer : transfers) transfer.ticket = new_id();
  return transfers;
}

void log_arrivals(const std::vector<Transfer>& transfers, std::string_view data) {
  for (const Transfer& transfer : transfers) {
    log_step(step::Arrival{transfer.ticket, stored_pieces(data.substr(0, transfer.range.bytes))});
    data.remove_prefix(transfer.range.bytes);
  }
}

std::vector<Transfer> snapshot_before(Command& command, const Region& region,
                                      std::function<HostData()> filled) {
  const SnapshotPointer snapshot =
      take_snapshot(command.queue, region, command.wait_count, command.wait_list);
  if (filled) {
    // An entry without data keeps the place of the program's own read, which ends later.
    command.with_event([filled = std::move(filled)](const Event& event) {
      const auto place = std::make_shared<Snapshot>();
      place->ends = event;
      place->filled = filled();
      only<Snapshots>().add(place);
    });
  }
  if (!snapshot) return {};
  command.wait_for(snapshot->ends);
  return snapshot->transfers;
}

void log_write_by_snapshot(Command& command, const Region& region) {
  if (region.buffer == 0) return;
  command.with_event([&command, region](const Event& event) {
    cl_event written = event.get();
    const SnapshotPointer snapshot = take_snapshot(command.queue, region, 1, &written);
    if (!snapshot) return log_gap("a write to memory that the host may not read");
    command.in_turn([transfers = snapshot->transfers] { log_all<step::Write>(transfers); });
    real(command.queue).clFlush(command.queue);
  });
}

bool is_being_filled(const HostData& host) {
  const std::vector<SnapshotPointer> pending = only<Snapshots>().all();
  return std::any_of(pending.begin(), pending.end(), [&host](const SnapshotPointer& snapshot) {
    return snapshot->filled.begin() < host.end() && host.begin() < snapshot->filled.end() &&
           status_of(snapshot->ends) > CL_COMPLETE;
  });
}

void collect_snapshots() {
  Snapshots& snapshots = only<Snapshots>();
  // This copy outlives the lock, since releasing an event calls the driver.
  const std::vector<SnapshotPointer> pending = snapshots.all();
  for (const SnapshotPointer& snapshot : pending) {
    const cl_int status = status_of(snapshot->ends);
    if (status <= CL_COMPLETE && !snapshot->is_collected.exchange(true) && status == CL_COMPLETE)
      log_arrivals(snapshot->transfers, snapshot->data);
  }
  const std::lock_guard lock(snapshots.mutex);
  std::erase_if(snapshots.pending, [](const SnapshotPointer& s) { return s->is_collected.load(); });
}

}  // namespace clprec::interposer
