// Runs a workload's steps in a worker, as they were or with other programs and wider buffers.
#pragma once

#include "host/runner/script.hpp"
#include "host/source/packing.hpp"
#include "host/workload/workload.hpp"

namespace clprec {

/// How a variant holds the items of a buffer or an argument.
struct Recoding {
  /// As in the user's program, and as in the variant.
  Packing native;
  Packing held;
  /// Data from the host is rounded to this packing on its way in.
  Packing through;

  std::size_t held_bytes(std::size_t bytes) const {
    return (bytes + native.bytes - 1) / native.bytes * held.bytes;
  }
};
using RecodingPointer = std::shared_ptr<const Recoding>;

/// One variant of a workload.
struct Encoding {
  std::vector<std::vector<ProgramUnit>> programs{};
  /// For each program, the words of the table that its kernels take first. Empty if they take none.
  std::vector<std::vector<std::uint32_t>> tables{};
  /// By buffer; and by program, kernel and argument. What is missing or null is held as it was.
  std::map<std::uint64_t, RecodingPointer> buffers{};
  std::map<std::pair<std::size_t, std::string>, std::vector<RecodingPointer>> parameters{};
  /// What a new buffer is filled with.
  char blank = 0;
  /// How many bytes follow each buffer. Kernels that read a little past one get away with it on
  /// most devices.
  std::size_t slack_bytes = 8192;
  /// Each launch is cut down to its first work-group.
  bool runs_one_group = false;
  /// May change the value of a launch's argument, as it is held, unless it is an echo.
  std::function<void(const step::Launch& launch, std::size_t argument, std::string& value)>
      change_value{};

  const Recoding* of_buffer(std::uint64_t buffer) const;
};

Encoding as_recorded(const Workload& workload);

/// Several replays can share a worker. Every function throws WorkerLost, also if a program does not
/// build.
class Replay {
 public:
  Replay(const Workload& workload, StepData data, Encoding variant, const Target& target);

  /// Runs the steps before the one at `end`. A read by itself does nothing.
  void run_to(std::size_t end);
  /// The bytes that hold a range of the workload's buffer now.
  std::string read(const BufferRange& range);
  /// The numbers in that range, which has items of `native`.
  std::vector<double> values(const BufferRange& range, const Packing& native);
  std::vector<std::uint32_t> table(std::size_t program);
  /// As in Script.
  void ask_digest(const BufferRange& range, std::size_t number_bytes) {
    script_.ask_digest(held(range), number_bytes);
  }
  std::vector<RangeDigest> take_digests() { return script_.take_digests(); }
  /// Waits for all launches so far, and returns their time.
  double seconds() { return seconds_ += script_.finish(); }

  const Encoding encoding;

 private:
  /// Where the script has a range of the workload.
  BufferRange held(const BufferRange& range) const;
  /// Data of the host, as this variant holds it, with the variant's own results for any echo.
  std::string from_host(const Recoding* recoding, std::string bytes, std::size_t argument,
                        std::size_t offset);
  void perform(const step::Create& create);
  void perform(const step::Release& release) { script_.release(buffers_.at(release.buffer)); }
  void perform(const step::Write& write);
  void perform(const step::Fill& fill);
  void perform(const step::Copy& copy) { script_.add(step::Copy{held(copy.from), held(copy.to)}); }
  void perform(const step::Launch& launch);
  void perform(const step::Read& step);
  /// A workload has no other kinds.
  void perform(const auto& /*step*/) {}

  const Workload& workload_;
  StepData data_;
  Script script_;
  /// The script's ids for the workload's programs and buffers, and each program's table.
  std::vector<std::uint64_t> programs_;
  std::map<std::uint64_t, std::uint64_t> buffers_;
  std::vector<BufferRange> tables_;
  /// The place of the next step to run.
  std::size_t next_ = 0;
  double seconds_ = 0;
  /// For each read that is echoed: the last step that does so, and what this variant read.
  std::map<std::size_t, std::size_t> last_echoes_;
  std::map<std::size_t, std::string> echoed_;
};

/// Calls `visit` with parts of `range` that are small enough to hold, and whole items of `bytes`.
void for_each_part(const BufferRange& range, std::size_t bytes,
                   const std::function<void(const BufferRange&)>& visit);

}  // namespace clprec
