// Runs a workload's steps in a worker, as they were or with other programs and wider buffers.
#pragma once

#include "host/source/packing.hpp"
#include "host/workload/workload.hpp"

namespace clprec {

/// How a variant holds the items of a buffer or an argument.
struct Recoding {
  Packing native;
  Packing held;
  /// What comes from the host is first rounded as this would.
  Packing through;

  std::size_t held_bytes(std::size_t bytes) const {
    return (bytes + native.bytes - 1) / native.bytes * held.bytes;
  }
};
using RecodingPointer = std::shared_ptr<const Recoding>;

/// One variant of a workload.
struct Encoding {
  std::vector<std::vector<NamedText>> programs{};
  /// For each program, the words of the table that its kernels take first. Empty if they take none.
  std::vector<std::vector<std::uint32_t>> tables{};
  /// What is missing or null here is held as in the workload.
  std::map<std::uint64_t, RecodingPointer> buffers{};
  std::map<std::pair<std::size_t, std::string>, std::vector<RecodingPointer>> parameters{};
  /// What a new buffer is filled with.
  char blank = 0;
  bool runs_one_group = false;
  /// May change the value of a launch's argument, as it is held, unless it is an echo.
  std::function<void(const Step& launch, std::size_t argument, std::string& value)> change_value{};

  const Recoding* of_buffer(std::uint64_t buffer) const;
};

Encoding as_recorded(const Workload& workload);

/// Several replays can share a worker. Every function throws WorkerLost, also if a program does not
/// build.
class Replay {
 public:
  Replay(const Workload& workload, StepData data, Encoding variant, const Target& target);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay();

  /// Runs the steps before the one at `end`. A read by itself does nothing.
  void run_to(std::size_t end);
  /// The bytes that hold a range of the workload's buffer now.
  std::string read(const BufferRange& range);
  /// The numbers in that range, which has items of `native`.
  std::vector<double> values(const BufferRange& range, const Packing& native);
  std::vector<std::uint32_t> table(std::size_t program);
  /// Has the worker digest a range at this point, and goes on without waiting.
  void ask_digest(const BufferRange& range, std::size_t number_bytes);
  /// Those that were asked for since the last call.
  std::vector<RangeDigest> take_digests();
  /// The time of all launches so far.
  double seconds();

  const Encoding encoding;

 private:
  void queue(const Step& step);
  std::string flush();
  BufferRange held(const BufferRange& range) const;
  BufferRange table_range(std::size_t program) const;
  std::string from_host(const Recoding* recoding, std::string bytes, std::size_t argument,
                        std::size_t offset);
  void write(const Step& step);
  void fill(const Step& step);
  void launch(Step step);

  const Workload& workload_;
  StepData data_;
  const Target& target_;
  /// Sets this replay's buffers apart from those of the others in its worker.
  std::uint64_t id_base_;
  std::vector<std::uint64_t> program_ids_;
  std::size_t next_ = 0;
  std::string script_;
  std::size_t asked_digests_ = 0;
  std::vector<RangeDigest> digests_;
  std::set<std::uint64_t> live_;
  double seconds_ = 0;
  bool is_lost_ = false;
  /// For each read that is echoed: the last step that does so, and what this variant read.
  std::map<std::size_t, std::size_t> last_echoes_;
  std::map<std::size_t, std::string> echoed_;
};

/// Calls `visit` with parts of `range` that are small enough to hold, and whole items of `bytes`.
void for_each_part(const BufferRange& range, std::size_t bytes,
                   const std::function<void(const BufferRange&)>& visit);

}  // namespace clprec
