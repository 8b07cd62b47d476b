#include "host/interposer/host_memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "host/os/system.hpp"

namespace clprec::interposer {
namespace {

/// The last command on each queue. A queue that runs in any order has an entry for each event.
using Users = std::map<const void*, Event>;

struct Watch {
  Region region;
  HostData host;
  /// What the memory held when it was last at rest, without gaps. Empty if the trace lacks that.
  std::string seen;
  /// The commands that have used it since then, and what they may have done.
  Users users{};
  bool was_written = false;
  bool was_transferred = false;
  /// A kernel was seen to change the program's memory, so the driver works on no copy of it.
  bool is_in_place = false;
  std::uint64_t reads = 0;
  /// The last read, if its data is `seen` and is not yet stored.
  std::vector<Transfer> unstored{};

  /// Whether the memory differs from `seen`, apart from the bytes in `ignored`.
  bool has_changed(const HostData& ignored = {}) const {
    if (!os::is_mapped(host.begin(), host.end() - host.begin())) return false;
    bool differs = seen.empty();
    for_each_run(
        host.box, host.box.packed(), [&](std::size_t offset, std::size_t at, std::size_t bytes) {
          const char* begin = static_cast<const char*>(host.base) + offset;
          const auto differs_in = [&](const char* from, const char* to) {
            return std::memcmp(from, &seen[at + (from - begin)], to - from) != 0;
          };
          differs = differs ||
                    differs_in(begin, std::clamp(ignored.begin(), begin, begin + bytes)) ||
                    differs_in(std::clamp(ignored.end(), begin, begin + bytes), begin + bytes);
        });
    return differs;
  }

  void refresh() {
    seen.resize(host.box.bytes());
    for_each_run(host.box, host.box.packed(),
                 [this](std::size_t offset, std::size_t at, std::size_t bytes) {
                   std::memcpy(&seen[at], static_cast<const char*>(host.base) + offset, bytes);
                 });
  }

  void store() { log_arrivals(std::exchange(unstored, {}), seen); }

  /// The program may have waited in a way that the recorder does not see, such as by releasing its
  /// queue. The memory may be gone by now, so that read has no data.
  void close() {
    store();
    if (std::exchange(was_written, false)) log_all<step::Read>(awaited_transfers(region), true);
  }

  void settle() {
    const bool is_read = std::exchange(was_written, false);
    const bool is_transferred = std::exchange(was_transferred, false);
    if (!is_read && !is_transferred) return;
    const bool changed = has_changed();
    is_read ? unstored.clear() : store();
    if (changed) refresh();
    if (!is_read) return;
    is_in_place = is_in_place || (changed && !is_transferred);
    std::vector<Transfer> transfers = awaited_transfers(region);
    log_all<step::Read>(transfers, true);
    // The data only confirms a replay, and a program may wait after each of many steps. So it is
    // stored at doubling intervals, and for the last read before the program changes the memory.
    if (is_in_place) unstored = std::move(transfers);
    if (std::has_single_bit(++reads)) store();
  }
};
using WatchPointer = std::shared_ptr<Watch>;

/// No driver is called while `mutex` is held. Releasing an event is such a call.
struct Watches {
  std::mutex mutex;
  std::multimap<std::uint64_t, WatchPointer> by_buffer;
  /// Keyed by the memory object, which is null for SVM, and the address.
  std::multimap<std::pair<cl_mem, const void*>, Mapping> mappings;

  std::vector<WatchPointer> of(std::uint64_t buffer) {
    const std::lock_guard lock(mutex);
    std::vector<WatchPointer> found;
    for (auto [at, end] = by_buffer.equal_range(buffer); at != end; ++at)
      found.push_back(at->second);
    return found;
  }
};

/// Logs a write if the program has changed the memory since it came to rest.
void log_direct_write(Command& command, Watch& watched, const HostData& sent) {
  {
    const std::lock_guard lock(only<Watches>().mutex);
    if (!watched.users.empty() || !watched.has_changed(sent)) return;
    watched.store();
    watched.refresh();
    if (watched.is_in_place)
      return log_all<step::Write>(stored_transfers(watched.region, watched.host), true);
  }
  // A driver that works on a copy may not see the change, so the data is taken from the device.
  std::vector<Transfer> transfers = snapshot_before(command, watched.region);
  if (transfers.empty()) transfers = stored_transfers(watched.region, watched.host);
  log_all<step::Write>(transfers, true);
}

}  // namespace

void watch(const Region& region, const HostData& host, bool is_logged) {
  if (region.buffer == 0) return;
  const auto watched = std::make_shared<Watch>(Watch{region, host, ""});
  if (is_logged) watched->refresh();
  const std::lock_guard lock(only<Watches>().mutex);
  only<Watches>().by_buffer.emplace(region.buffer, watched);
}

void stop_watching(std::uint64_t buffer, const void* start) {
  Watches& all = only<Watches>();
  const std::vector<WatchPointer> found = all.of(buffer);
  const std::lock_guard lock(all.mutex);
  for (auto [at, end] = all.by_buffer.equal_range(buffer); at != end;) {
    const auto entry = at++;
    if (start != nullptr && entry->second->host.begin() != start) continue;
    entry->second->close();
    all.by_buffer.erase(entry);
  }
  if (start == nullptr)
    std::erase_if(all.mappings,
                  [buffer](const auto& entry) { return entry.second.region.buffer == buffer; });
}

void note_use(Command& command, std::uint64_t buffer, Use use, const HostData& sent) {
  for (const WatchPointer& watched : only<Watches>().of(buffer)) {
    log_direct_write(command, *watched, sent);
    command.with_event([watched, use, queue = command.queue](Event event) {
      const void* key = runs_in_order(queue) ? static_cast<void*>(queue) : event.get();
      const std::lock_guard lock(only<Watches>().mutex);
      watched->users[key].swap(event);
      watched->was_written = watched->was_written || use == Use::writes;
      watched->was_transferred = watched->was_transferred || use == Use::transfers;
    });
  }
}

void settle_watches() {
  Watches& all = only<Watches>();
  std::vector<std::pair<WatchPointer, Users>> busy;
  {
    const std::lock_guard lock(all.mutex);
    for (const auto& [buffer, watched] : all.by_buffer) {
      if (!watched->users.empty()) busy.emplace_back(watched, watched->users);
    }
  }
  for (const auto& [watched, users] : busy) {
    if (std::any_of(users.begin(), users.end(),
                    [](const auto& user) { return status_of(user.second) > CL_COMPLETE; }))
      continue;
    const std::lock_guard lock(all.mutex);
    if (watched->users != users || !all.by_buffer.contains(watched->region.buffer)) continue;
    watched->users.clear();
    watched->settle();
  }
}

void close_watches() {
  const std::lock_guard lock(only<Watches>().mutex);
  for (const auto& [buffer, watched] : only<Watches>().by_buffer) watched->close();
}

void note_mapping(cl_mem handle, const Mapping& mapping) {
  const std::lock_guard lock(only<Watches>().mutex);
  only<Watches>().mappings.emplace(std::pair(handle, mapping.host.begin()), mapping);
}

std::optional<Mapping> take_mapping(cl_mem handle, const void* address) {
  const std::lock_guard lock(only<Watches>().mutex);
  const auto [first, end] = only<Watches>().mappings.equal_range({handle, address});
  if (first == end) return std::nullopt;
  return only<Watches>().mappings.extract(std::prev(end)).mapped();
}

void watch_open_mappings(const BufferRange& range) {
  std::vector<Mapping> found;
  {
    Watches& all = only<Watches>();
    const std::lock_guard lock(all.mutex);
    if (range.buffer == 0 || all.by_buffer.contains(range.buffer)) return;
    for (auto& [key, mapping] : all.mappings) {
      const ByteBox& box = mapping.region.box;
      if (mapping.region.buffer != range.buffer || box.end() <= range.offset ||
          range.offset + range.bytes <= box.first)
        continue;
      mapping.is_watched = true;
      found.push_back(mapping);
    }
  }
  for (const Mapping& mapping : found) watch(mapping.region, mapping.host, !mapping.is_written);
}

}  // namespace clprec::interposer
