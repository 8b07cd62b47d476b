#include "host/interposer/writer.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <system_error>

#include "host/os/file.hpp"
#include "host/os/system.hpp"
#include "host/trace/file.hpp"

namespace clprec::interposer {
namespace {

/// The trace, open and locked for one record. The recorder keeps no descriptor for longer, since
/// the program may close any descriptor, and give its number to a file of its own.
struct LockedTrace {
  explicit LockedTrace(const std::string& path) {
    try {
      file = os::File(path, os::File::Mode::read_and_write);
      file.lock_for_this_process();
      size = file.size();
      identity = file.identity();
    } catch (const std::system_error&) {
      return;
    }
    const std::string start = file.read_at(0, sizeof header);
    std::memcpy(static_cast<void*>(&header), start.data(), start.size());
    is_trace = start.size() == sizeof header && header.magic == TraceHeader().magic;
  }

  os::File file;
  std::uint64_t size = 0;
  std::pair<std::uint64_t, std::uint64_t> identity;
  TraceHeader header;
  bool is_trace = false;
};

class TraceWriter {
 public:
  TraceWriter() {
    const char* path = std::getenv(trace_path_variable);
    const char* limit = std::getenv(trace_limit_variable);
    if (path == nullptr || limit == nullptr) return;
    path_ = path;
    const LockedTrace trace(path_);
    if (!trace.is_trace) return;
    identity_ = trace.identity;
    mapped_header_ = static_cast<TraceHeader*>(trace.file.map_shared(sizeof(TraceHeader)));
    is_open_ = true;
    may_have_seen_results = trace.size > sizeof(TraceHeader);
    // Passing the system's limit would kill the program.
    limit_ = std::min<std::uint64_t>(std::strtoull(limit, nullptr, 10), os::file_size_limit());
  }

  /// Returns where the record starts. Hold `mutex`.
  std::uint64_t append(const Step& step) {
    if (!is_open_) return 0;
    if (step.as<step::Read>() != nullptr) may_have_seen_results = true;
    const std::string record = record_of(step);
    const LockedTrace trace(path_);
    const std::uint64_t end = trace.size;
    if (identity_ != trace.identity) {
      if (mapped_header_ != nullptr) mapped_header_->stop = TraceStop::write_error;
      end_with("the trace can no longer be opened");
    } else if (!trace.is_trace || trace.header.stop != TraceStop::none) {
      is_open_ = false;  // The program has overwritten it, or another process has stopped.
    } else if (end + record.size() > limit_ || record.size() > longest_record) {
      stop(trace, TraceStop::size_limit, "the trace has reached its size limit");
    } else {
      try {
        trace.file.write_at(end, record);
      } catch (const std::system_error& error) {
        stop(trace, TraceStop::write_error,
             "the trace cannot be written: " + error.code().message());
      }
    }
    return end;
  }

  bool is_open() const { return is_open_; }

  std::atomic<bool> may_have_seen_results = false;
  const bool stores_hashes = std::getenv(trace_hashes_variable) != nullptr;
  std::mutex mutex;
  /// Where the piece with each hash is.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> pieces;
  std::set<std::string> gaps;

 private:
  void stop(const LockedTrace& trace, TraceStop why, const std::string& message) {
    end_with(message);
    try {
      const TraceHeader header{.stop = why};
      trace.file.write_at(0, {reinterpret_cast<const char*>(&header), sizeof header});
      trace.file.resize(trace.size);
    } catch (const std::system_error&) {
      if (mapped_header_ != nullptr) mapped_header_->stop = why;
    }
  }

  void end_with(const std::string& message) {
    is_open_ = false;
    // Unless it is a terminal, descriptor 2 may by now be a file of the program's. `record` gives
    // the reason too, once the program has ended.
    if (os::standard_error_is_terminal())
      std::fprintf(stderr, "clprec: recording stops, since %s. The program goes on.\n",
                   message.c_str());
  }

  std::string path_;
  std::pair<std::uint64_t, std::uint64_t> identity_;
  /// Marks the trace as cut short even if the program has no descriptor left to open it with.
  TraceHeader* mapped_header_ = nullptr;
  std::atomic<bool> is_open_ = false;
  std::uint64_t limit_ = 0;
};

/// It is never destroyed, since drivers call back while the program exits.
TraceWriter& writer() {
  static auto* const only = new TraceWriter;
  return *only;
}

}  // namespace

void log_step(const Step& step) {
  const std::lock_guard lock(writer().mutex);
  writer().append(step);
}

std::vector<std::uint64_t> stored_pieces(std::string_view data) {
  std::vector<std::uint64_t> places;
  for (std::size_t at = 0; at < data.size() && writer().is_open(); at += piece_bytes) {
    const std::string_view piece = data.substr(at, piece_bytes);
    const auto hash = long_hash(piece);
    if (writer().stores_hashes) {
      places.push_back(hash.first);
      continue;
    }
    const std::lock_guard lock(writer().mutex);
    const auto [known, is_new] = writer().pieces.emplace(hash, 0);
    if (is_new) known->second = writer().append(step::Piece{piece});
    places.push_back(known->second);
  }
  return places;
}

void log_gap(const std::string& what, bool lacks_source) {
  const std::lock_guard lock(writer().mutex);
  if (writer().gaps.insert(what).second) writer().append(step::Gap{what, lacks_source});
}

bool may_have_seen_results() { return writer().may_have_seen_results; }

std::uint64_t new_id() {
  static std::atomic<std::uint64_t> last = 0;
  return static_cast<std::uint64_t>(os::process_id()) << 32 | ++last;
}

}  // namespace clprec::interposer
