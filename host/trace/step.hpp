// One thing that an OpenCL program does. A trace is a list of steps, and so is the script that a
// worker runs. docs/trace-format.md has the number of each kind and field in a file.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace clprec {

/// Part of a buffer. Buffer 0 is none.
struct BufferRange {
  std::uint64_t buffer = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;

  bool operator==(const BufferRange&) const = default;
};

/// Where a buffer's memory is. Trace files store these values, so they must not change.
enum class BufferHome : std::uint8_t {
  /// The trace does not say.
  unstated,
  /// Only OpenCL's commands reach it.
  driver,
  /// With CL_MEM_USE_HOST_PTR, the program can read and change it without any call.
  host,
};

/// A buffer or sub-buffer, a value, or local memory. With none of these, a null pointer.
struct LaunchArgument {
  BufferRange range{};
  std::string value{};
  std::uint64_t local_bytes = 0;

  template <class Value>
  static LaunchArgument of(Value number) {
    LaunchArgument argument{.value = std::string(sizeof number, '\0')};
    std::memcpy(argument.value.data(), &number, sizeof number);
    return argument;
  }
};

/// A source that is compiled separately, with its build options.
struct ProgramUnit {
  std::string text{};
  std::string options{};
};

struct NamedText {
  std::string name;
  std::string text;
};

/// Data that goes from the host to a buffer, or back.
struct Transfer {
  BufferRange range{};
  /// Where the trace has each piece of the data. Empty for a read that was not captured.
  std::vector<std::uint64_t> pieces{};
};

namespace step {

/// Some of the data of a transfer. A trace stores equal pieces once.
struct Piece {
  std::string_view bytes{};
};

/// A device on which the program launched a kernel.
struct Device {
  std::string platform{};
  std::string name{};
  std::string driver_version{};

  bool operator==(const Device&) const = default;
};

struct Program {
  std::uint64_t id = 0;
  /// If there are several, they are compiled separately and then linked.
  std::vector<ProgramUnit> units{};
  std::vector<NamedText> included_files{};
  std::string working_folder{};
  /// Whether it was built before the host could see any result, so that none can be in its source.
  bool precedes_results = false;
};

struct Create {
  std::uint64_t buffer = 0;
  std::uint64_t bytes = 0;
  BufferHome home = BufferHome::unstated;
};

struct Release {
  std::uint64_t buffer = 0;
};

struct Write : Transfer {};
struct Read : Transfer {};

struct Fill {
  BufferRange range{};
  std::string pattern{};
};

struct Copy {
  BufferRange from{};
  BufferRange to{};
};

struct Launch {
  std::uint64_t program = 0;
  std::string kernel{};
  std::vector<std::uint64_t> global{};
  /// Empty to leave the work-group size to the driver.
  std::vector<std::uint64_t> local{};
  std::vector<LaunchArgument> arguments{};
  /// The global offset. Empty for none.
  std::vector<std::uint64_t> first_item{};
};

/// Something that cannot be replayed, and so neither can any later step.
struct Gap {
  std::string what{};
  /// It is a launch of a program that came without its source.
  bool lacks_source = false;
};

/// A launch that the driver refused. An invalid kernel has no name.
struct Refusal {
  std::string kernel{};
};

struct End {
  /// How the recorded program ended, as waitpid reports it.
  std::uint64_t wait_status = 0;
};

// These four occur only in scripts.

/// A write that carries its data.
struct Upload {
  BufferRange range{};
  std::string_view bytes{};
};

/// Launches a kernel several times, of which only the shortest counts in the script's time.
struct Repeat {
  Launch launch{};
  std::uint64_t times = 1;
};

/// Asks for the RangeDigest of a range.
struct Digest {
  BufferRange range{};
  /// The size of its floating-point numbers, or 0 not to look for NaNs and infinities.
  std::uint64_t number_bytes = 0;
};

/// Asks for a program's kernels and the device's memory.
struct Describe {
  std::uint64_t program = 0;
  /// Whether to describe the parameters too. The program must be built with -cl-kernel-arg-info.
  bool with_parameters = false;
};

}  // namespace step

/// A kind's number in a file is its index in this list plus one, so a new kind must go last.
using StepKinds =
    std::variant<step::Piece, step::Device, step::Program, step::Create, step::Release, step::Write,
                 step::Fill, step::Copy, step::Launch, step::Read, step::Gap, step::Refusal,
                 step::End, step::Upload, step::Repeat, step::Digest, step::Describe>;

struct Step : StepKinds {
  using StepKinds::StepKinds;

  /// Null if the step is of another kind.
  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(this);
  }
  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(this);
  }
};

}  // namespace clprec
