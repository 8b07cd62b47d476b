// Runs OpenCL code as a list of steps, in a device's worker process. All code runs in this way,
// except the sweeps that test built-ins.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/trace/step.hpp"

namespace clprec {

/// A program did not build. The text is the compiler's log.
class BuildRejected : public WorkerLost {
 public:
  explicit BuildRejected(const std::string& log) : WorkerLost(log, Kind::failure) {}
};

/// Collects steps, and sends them to the worker when an answer is needed or they have grown large.
/// Any function may therefore throw WorkerLost or BuildRejected for an earlier step. Several
/// scripts can share a worker; each releases its buffers when it is destroyed.
class Script {
 public:
  /// Larger data travels in parts of this size.
  static constexpr std::size_t part_bytes = 1 << 20;

  explicit Script(const Target& target) : target_(target) {}
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  /// Returns the program's id. A worker builds the same units only once.
  std::uint64_t build(std::vector<ProgramUnit> units, std::string link_options = "");
  std::uint64_t build(std::string source, std::string options = "");
  /// A new buffer in which each byte is `blank`, or one that holds `content`.
  BufferRange create(std::size_t bytes, char blank = 0);
  BufferRange holding(std::string_view content);
  void release(std::uint64_t buffer) { add(step::Release{buffer}); }
  void write(const BufferRange& range, std::string_view content);
  /// Appends a step that needs no answer: a fill, a copy or a launch.
  void add(const Step& step);

  std::string read(const BufferRange& range);
  Description describe(std::uint64_t program, bool with_parameters = false);
  /// Asks the worker for a digest of the range as it is at this step, without waiting for it.
  void ask_digest(const BufferRange& range, std::size_t number_bytes);
  /// Waits for the digests that were asked for since the last call, and returns them in order.
  std::vector<RangeDigest> take_digests();
  /// Runs all steps so far, and returns the time of the launches since the last call.
  double finish();

 private:
  BufferRange allocate(std::size_t bytes);
  /// Sends the unsent steps and waits for them. If the last is a read, returns its data.
  std::string send();

  const Target& target_;
  std::string unsent_;
  /// Every buffer that was made. The worker ignores a second release of one.
  std::vector<std::uint64_t> buffers_;
  std::size_t asked_digests_ = 0;
  std::vector<RangeDigest> digests_;
  Description description_;
  double seconds_ = 0;
  bool is_lost_ = false;
};

/// The largest power of two, up to `most`, that each kernel of the program allows as its
/// work-group size. Throws WorkerLost.
std::size_t group_size_for(const Target& target, const std::string& source, std::size_t most);

}  // namespace clprec
