// One thing that an OpenCL program does. A trace is a list of steps, and so is the script that a
// worker replays. docs/trace-format.md describes the fields of each kind.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clprec {

/// A file holds these numbers, so a new kind goes last.
enum class StepKind : std::uint8_t {
  data,
  device,
  program,
  create,
  release,
  write,
  fill,
  copy,
  launch,
  read,
  gap,
  end,
  /// Only in a script. The region holds numbers of `id` bytes each, or none if `id` is 0.
  digest,
};

/// The `id` of a step that creates a buffer. A file holds these numbers.
enum class BufferHome : std::uint8_t {
  unstated,
  /// Only OpenCL's commands reach its memory.
  driver,
  /// With CL_MEM_USE_HOST_PTR, the program can read and change it without any call.
  host,
};

/// The `id` of a gap that is only a launch which the driver refused. Its text is the kernel's name.
inline constexpr std::uint64_t refused_launch = 1;
/// The `range.bytes` of a program that was built before the host could see any result.
inline constexpr std::uint64_t built_before_results = 1;

/// Part of a buffer. Buffer 0 is none.
struct BufferRange {
  std::uint64_t buffer = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;

  bool operator==(const BufferRange&) const = default;
};

/// A value; or a buffer or sub-buffer; or local memory, which has bytes and no buffer; or a null
/// pointer.
struct StepArgument {
  BufferRange range{};
  std::string value{};
};

struct NamedText {
  std::string name;
  std::string text;
};

struct Step {
  StepKind kind = StepKind::data;
  std::uint64_t id = 0;
  BufferRange range{};
  /// What a copy reads.
  BufferRange from{};
  std::string text{};
  /// Where in the trace the data of a write or a read is, in pieces.
  std::vector<std::uint64_t> pieces{};
  /// For a program: each source, with its options as its name, and each included file.
  std::vector<NamedText> sources{};
  std::vector<NamedText> files{};
  std::vector<std::uint64_t> first_item{};
  std::vector<std::uint64_t> global{};
  std::vector<std::uint64_t> local{};
  std::vector<StepArgument> arguments{};
};

/// For a step that creates a buffer.
inline BufferHome home_of(const Step& create) { return static_cast<BufferHome>(create.id); }

void append_step(const Step& step, std::string& bytes);
/// Removes the step from `bytes`. Empty if they do not start with a whole step.
std::optional<Step> take_step(std::string_view& bytes);

/// XXH3 of 64 bits, and of 128.
std::uint64_t short_hash(std::string_view bytes);
std::pair<std::uint64_t, std::uint64_t> long_hash(std::string_view bytes);

}  // namespace clprec
