#include "host/interposer/writer.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "host/trace/file.hpp"

namespace clprec::record {
namespace {

/// The trace, open and locked for one record. The recorder keeps no descriptor for longer, since
/// the program may close any descriptor, and give its number to a file of its own.
class LockedTrace {
 public:
  explicit LockedTrace(const std::string& path) : file(open(path.c_str(), O_RDWR | O_CLOEXEC)) {
    struct flock whole {};
    whole.l_type = F_WRLCK;
    while (file >= 0 && fcntl(file, F_SETLKW, &whole) != 0 && errno == EINTR) {
    }
    is_trace = file >= 0 && fstat(file, &status) == 0 &&
               pread(file, &header, sizeof header, 0) == sizeof header &&
               header.magic == TraceHeader().magic;
  }
  LockedTrace(const LockedTrace&) = delete;
  LockedTrace& operator=(const LockedTrace&) = delete;
  ~LockedTrace() {
    if (file >= 0) close(file);
  }

  bool write_at(std::string_view bytes, off_t at) const {
    while (!bytes.empty()) {
      const ssize_t count = pwrite(file, bytes.data(), bytes.size(), at);
      if (count < 0 && errno != EINTR) return false;
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
      at += std::max<ssize_t>(count, 0);
    }
    return true;
  }

  int file;
  struct stat status {};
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
    identity_ = {trace.status.st_dev, trace.status.st_ino};
    void* header =
        mmap(nullptr, sizeof(TraceHeader), PROT_READ | PROT_WRITE, MAP_SHARED, trace.file, 0);
    if (header != MAP_FAILED) mapped_header_ = static_cast<TraceHeader*>(header);
    is_open_ = true;
    may_have_seen_results = static_cast<std::size_t>(trace.status.st_size) > sizeof(TraceHeader);
    limit_ = std::strtoull(limit, nullptr, 10);
    // Passing this limit would kill the program.
    if (rlimit most{}; getrlimit(RLIMIT_FSIZE, &most) == 0)
      limit_ = std::min<std::uint64_t>(limit_, most.rlim_cur);
  }

  /// Returns where the record starts. Hold `mutex`.
  std::uint64_t append(const Step& step) {
    if (!is_open_) return 0;
    const auto* create = step.as<step::Create>();
    if (step.as<step::Read>() != nullptr || (create != nullptr && create->home == BufferHome::host))
      may_have_seen_results = true;
    const std::string record = record_of(step);
    const LockedTrace trace(path_);
    const off_t end = trace.status.st_size;
    if (trace.file < 0 || identity_ != std::pair(trace.status.st_dev, trace.status.st_ino)) {
      if (mapped_header_ != nullptr) mapped_header_->stop = TraceStop::write_error;
      end_with("the trace can no longer be opened");
    } else if (!trace.is_trace || trace.header.stop != TraceStop::none) {
      is_open_ = false;  // The program has overwritten it, or another process has stopped.
    } else if (end + record.size() > limit_ || record.size() > longest_record) {
      stop(trace, TraceStop::size_limit, "the trace has reached its size limit");
    } else if (!trace.write_at(record, end)) {
      stop(trace, TraceStop::write_error,
           std::string("the trace cannot be written: ") + std::strerror(errno));
    }
    return end;
  }

  bool is_open() const { return is_open_; }

  std::atomic<bool> may_have_seen_results = false;
  std::mutex mutex;
  /// Where the piece with each hash is.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> pieces;
  std::set<std::string> gaps;

 private:
  void stop(const LockedTrace& trace, TraceStop why, const std::string& message) {
    std::ignore = ftruncate(trace.file, trace.status.st_size);
    const TraceHeader header{.stop = why};
    trace.write_at({reinterpret_cast<const char*>(&header), sizeof header}, 0);
    end_with(message);
  }

  void end_with(const std::string& message) {
    is_open_ = false;
    // Unless it is a terminal, descriptor 2 may by now be a file of the program's. `record` gives
    // the reason too, once the program has ended.
    if (isatty(STDERR_FILENO) != 0)
      std::fprintf(stderr, "clprec: recording stops, since %s. The program goes on.\n",
                   message.c_str());
  }

  std::string path_;
  std::pair<dev_t, ino_t> identity_;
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

Transfer stored_transfer(const BufferRange& range, const void* data) {
  Transfer transfer{range};
  const std::string_view all(static_cast<const char*>(data), range.bytes);
  for (std::size_t at = 0; at < all.size() && writer().is_open(); at += piece_bytes) {
    const std::string_view piece = all.substr(at, piece_bytes);
    const auto hash = long_hash(piece);
    const std::lock_guard lock(writer().mutex);
    const auto [known, is_new] = writer().pieces.emplace(hash, 0);
    if (is_new) known->second = writer().append(step::Piece{piece});
    transfer.pieces.push_back(known->second);
  }
  return transfer;
}

void log_gap(const std::string& what) {
  const std::lock_guard lock(writer().mutex);
  if (writer().gaps.insert(what).second) writer().append(step::Gap{what});
}

bool may_have_seen_results() { return writer().may_have_seen_results; }

std::uint64_t new_id() {
  static std::atomic<std::uint64_t> last = 0;
  return static_cast<std::uint64_t>(getpid()) << 32 | ++last;
}

}  // namespace clprec::record
