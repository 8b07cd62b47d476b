// Reads a trace. docs/trace-format.md has the format.
#pragma once

#include <map>
#include <set>

#include "host/os/file.hpp"
#include "host/trace/file.hpp"

namespace clprec {

inline constexpr std::size_t most_trace_steps = 1 << 22;
inline constexpr std::uint64_t largest_trace_buffer = std::uint64_t{1} << 38;

class TraceFile {
 public:
  /// Checks the whole file. Without `checks_data`, the pieces are not read. Throws InputError.
  explicit TraceFile(std::string file_path, bool checks_data = true);

  /// Part of the data of a write or a read. Throws InputError.
  std::string data(const Transfer& transfer, std::size_t offset, std::size_t bytes) const;
  /// Why the steps are not the whole of what the program did. Empty if they are.
  std::string why_partial() const;

  /// Notes how the program ended.
  void take_end(const step::End& end);

  std::string path;
  /// Those before the first gap that touch a buffer. Buffers are numbered from 1, and a launch's
  /// `program` is a place in `programs`.
  std::vector<Step> steps;
  std::vector<step::Program> programs;
  std::vector<step::Device> devices;
  std::vector<std::string> gaps;
  /// The kernels of the launches that the driver refused, and that no retry made up for. An invalid
  /// kernel has an empty name.
  std::set<std::string> refused_kernels;
  /// How many of `steps` are launches.
  std::size_t launches = 0;
  TraceStop stop = TraceStop::none;
  /// As waitpid gave it. Empty if the trace has no end.
  std::optional<int> wait_status;
  /// Where the last whole record ends.
  std::uint64_t whole_bytes = 0;

 private:
  struct Piece {
    std::uint64_t offset;
    std::uint64_t bytes;
  };

  std::string bytes_at(std::uint64_t offset, std::size_t count) const;
  void read_record(const RecordHeader& record, std::uint32_t version);
  void take(Step step);
  void take_program(step::Program program);
  void take_process(const step::Process& process);
  void settle_refusals(const step::Launch& accepted);
  /// Gives each transfer that has a ticket its data.
  void take_arrivals();
  std::string why_cut_short() const;
  /// Each of these checks a step, and gives its buffers and program their new numbers.
  void check(BufferRange& range) const;
  void check(step::Create& create);
  void check(step::Fill& fill) const;
  void check(step::Copy& copy) const;
  void check(step::Launch& launch) const;
  static void check_images(const step::Launch& launch);
  void check(step::Write& write) const;
  void check(step::Read& read) const { check_transfer(read); }
  /// Refuses a step that only a script may have.
  static void check(const auto& step);
  void check_transfer(Transfer& transfer) const;
  void check_pieces(Transfer& transfer) const;

  bool checks_data_;
  os::File file_;
  /// Where the data of each piece is, by the offset of its record.
  std::map<std::uint64_t, Piece> pieces_;
  /// The live buffers, and the programs, by their ids in the file.
  std::map<std::uint64_t, BufferRange> buffers_;
  std::map<std::uint64_t, std::size_t> program_places_;
  /// Equal programs share a place.
  std::map<std::uint64_t, std::size_t> places_by_hash_;
  std::map<std::uint64_t, std::vector<std::uint64_t>> arrivals_;
  /// The refused launches that a retry may still make up for.
  std::vector<step::Launch> refusals_;
  /// The processes that launched kernels, apart from the first once that has ended. Each has its
  /// exit status if it exited.
  std::map<std::uint64_t, std::optional<std::uint64_t>> processes_;
  std::uint64_t last_buffer_ = 0;
  bool first_gap_lacks_source_ = false;
};

}  // namespace clprec
