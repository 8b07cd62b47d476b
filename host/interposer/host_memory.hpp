// Memory that the program can change and read without a call: that of CL_MEM_USE_HOST_PTR,
// fine-grained SVM, and a mapping that stays open during a launch.
//
// The recorder keeps a copy of it. If the memory differs from that when a command is next to use
// it, the program has written to it. Once the commands that may have changed it have ended, the
// program may read it. Both are logged as transfers that are `is_direct`.
#pragma once

#include "host/interposer/memory.hpp"

namespace clprec::interposer {

/// `is_logged` says that the trace already has what the memory now holds.
void watch(const Region& region, const HostData& host, bool is_logged);
/// Ends the watches of a buffer, or only the one whose memory starts at `start`.
void stop_watching(std::uint64_t buffer, const void* start = nullptr);

enum class Use : std::uint8_t {
  /// A kernel or a copy reads the buffer, or may also write to it.
  reads,
  writes,
  /// The program's own read, write, map or unmap.
  transfers,
};

/// Call this before `send`, for each buffer of a command. The bytes in `sent` are those that the
/// command itself takes from the program.
void note_use(Command& command, std::uint64_t buffer, Use use, const HostData& sent = {});
/// Logs a read of each watched memory that kernels may have changed, if they have ended.
void settle_watches();
/// When the process exits: logs what `stop_watching` would, for every watch.
void close_watches();

/// An open mapping. `take_mapping` finds and forgets one by its memory object and its address.
struct Mapping {
  Region region;
  HostData host;
  bool is_written;
  bool is_watched = false;
};
void note_mapping(cl_mem handle, const Mapping& mapping);
std::optional<Mapping> take_mapping(cl_mem handle, const void* address);
/// Starts to watch the open mappings that overlap a range which a kernel is about to use.
void watch_open_mappings(const BufferRange& range);

}  // namespace clprec::interposer
