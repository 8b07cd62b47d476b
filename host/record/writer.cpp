#include "host/record/writer.hpp"

#include <fcntl.h>
#include <sys/resource.h>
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

class TraceWriter {
 public:
  TraceWriter() {
    const char* path = std::getenv(trace_path_variable);
    const char* limit = std::getenv(trace_limit_variable);
    if (path == nullptr || limit == nullptr) return;
    file_ = open(path, O_RDWR | O_CLOEXEC);
    limit_ = std::strtoull(limit, nullptr, 10);
    // Passing this limit would kill the program.
    if (rlimit most{}; getrlimit(RLIMIT_FSIZE, &most) == 0)
      limit_ = std::min<std::uint64_t>(limit_, most.rlim_cur);
  }

  /// Returns where the record starts. Hold `mutex`.
  std::uint64_t append(const Step& step) {
    if (file_ < 0) return 0;
    const std::string record = record_of(step);
    lock_file(F_WRLCK);
    const off_t end = lseek(file_, 0, SEEK_END);
    TraceHeader header;
    if (pread(file_, &header, sizeof header, 0) != sizeof header ||
        header.stop != TraceStop::none) {
      close(file_.exchange(-1));  // Another process has stopped, and has said so.
    } else if (end + record.size() > limit_ || record.size() > longest_record) {
      stop(TraceStop::size_limit, "the trace has reached its size limit; --max-size raises it",
           end);
    } else if (!write_at(record, end)) {
      stop(TraceStop::write_error,
           std::string("the trace cannot be written: ") + std::strerror(errno), end);
    } else {
      lock_file(F_UNLCK);
    }
    return end;
  }

  bool is_open() const { return file_ >= 0; }

  std::mutex mutex;
  /// Where the piece with each hash is.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> pieces;
  std::set<std::string> gaps;

 private:
  void lock_file(short type) const {
    struct flock whole {};
    whole.l_type = type;
    while (fcntl(file_, F_SETLKW, &whole) != 0 && errno == EINTR) {
    }
  }

  bool write_at(std::string_view bytes, off_t at) const {
    while (!bytes.empty()) {
      const ssize_t count = pwrite(file_, bytes.data(), bytes.size(), at);
      if (count < 0 && errno != EINTR) return false;
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
      at += std::max<ssize_t>(count, 0);
    }
    return true;
  }

  void stop(TraceStop why, const std::string& message, off_t end) {
    std::ignore = ftruncate(file_, end);
    const TraceHeader header{.stop = why};
    write_at({reinterpret_cast<const char*>(&header), sizeof header}, 0);
    close(file_.exchange(-1));
    std::fprintf(stderr, "clprec: recording stops, since %s. The program goes on.\n",
                 message.c_str());
  }

  std::atomic<int> file_ = -1;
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

void log_transfer(Step step, const void* data) {
  const std::string_view all(static_cast<const char*>(data), step.range.bytes);
  for (std::size_t at = 0; at < all.size() && writer().is_open(); at += piece_bytes) {
    const std::string_view piece = all.substr(at, piece_bytes);
    const auto hash = long_hash(piece);
    const std::lock_guard lock(writer().mutex);
    const auto [known, is_new] = writer().pieces.emplace(hash, 0);
    if (is_new) known->second = writer().append({.text = std::string(piece)});
    step.pieces.push_back(known->second);
  }
  log_step(step);
}

void log_gap(const std::string& what) {
  const std::lock_guard lock(writer().mutex);
  if (writer().gaps.insert(what).second) writer().append({.kind = StepKind::gap, .text = what});
}

std::uint64_t new_id() {
  static std::atomic<std::uint64_t> last = 0;
  return static_cast<std::uint64_t>(getpid()) << 32 | ++last;
}

}  // namespace clprec::record
