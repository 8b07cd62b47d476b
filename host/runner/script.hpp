// The one way to run any OpenCL code that is no sweep: as steps, in the worker of a device.
#pragma once

#include "host/runner/driver_pool.hpp"
#include "host/trace/step.hpp"

namespace clprec {

/// A program did not build. The text is the compiler's log.
class BuildRejected : public WorkerLost {
 public:
  explicit BuildRejected(const std::string& log) : WorkerLost(log, Kind::failure) {}
};

/// Collects steps, and sends them when an answer is needed or they have grown large. So any
/// function may throw WorkerLost or BuildRejected for an earlier step. Several scripts can share a
/// worker, and each releases its buffers at its end.
class Script {
 public:
  /// Larger data travels in parts of this size.
  static constexpr std::size_t part_bytes = 1 << 20;

  explicit Script(const Target& target) : target_(target) {}
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  /// Returns the program's id. A worker builds the same units only once.
  std::uint64_t build(std::vector<ProgramUnit> units);
  std::uint64_t build(std::string source, std::string options = "");
  /// A new buffer in which each byte is `blank`, or one that holds `content`.
  BufferRange create(std::size_t bytes, char blank = 0);
  BufferRange holding(std::string_view content);
  void release(std::uint64_t buffer);
  void write(const BufferRange& range, std::string_view content);
  /// For a fill, a copy or a launch.
  void add(const Step& step);

  std::string read(const BufferRange& range);
  Description describe(std::uint64_t program, bool with_parameters = false);
  /// Has the worker digest a range at this point, and goes on without waiting.
  void ask_digest(const BufferRange& range, std::size_t number_bytes);
  /// Those that were asked for since the last call.
  std::vector<RangeDigest> take_digests();
  /// Runs all steps so far, and returns the time of the launches since the last call.
  double finish();

 private:
  BufferRange allocate(std::size_t bytes);
  /// Returns the data of the read that ends the steps, if one does.
  std::string send();

  const Target& target_;
  std::string unsent_;
  std::set<std::uint64_t> buffers_;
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
