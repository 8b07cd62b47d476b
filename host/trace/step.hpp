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
  /// The program can reach it without any call, and the trace has `is_direct` transfers for that.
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

/// The size and format of an image, whose pixels lie in a buffer. host/trace/image.hpp explains the
/// values.
struct ImageShape {
  /// OpenCL's cl_mem_object_type, cl_channel_order and cl_channel_type.
  std::uint32_t type = 0;
  std::uint32_t order = 0;
  std::uint32_t channel_type = 0;
  std::uint64_t width = 1;
  std::uint64_t height = 1;
  /// The depth, or the number of layers of an array.
  std::uint64_t slices = 1;
  /// The distance in bytes between the starts of two rows in the buffer. Slices have no gaps.
  std::uint64_t row_pitch = 0;

  bool operator==(const ImageShape&) const = default;
};

/// Says that the range of a launch's argument is passed as an image.
struct ImageArgument {
  std::uint64_t argument = 0;
  ImageShape shape{};
};

/// Says that a launch's argument, which is itself empty, is a sampler.
struct SamplerArgument {
  std::uint64_t argument = 0;
  bool has_normalized_coordinates = false;
  /// OpenCL's cl_addressing_mode and cl_filter_mode.
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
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
  /// If not zero, the data was not yet there, and the `step::Arrival` with this ticket has it.
  std::uint64_t ticket = 0;
  /// The program made no call: it changed memory that it shares with the device, or could read it.
  bool is_direct = false;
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
  /// If there are any, even a single unit is compiled and then linked.
  std::string link_options{};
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
  std::vector<ImageArgument> images{};
  std::vector<SamplerArgument> samplers{};

  /// Null if that argument is no image.
  const ImageShape* image_at(std::size_t argument) const {
    for (const ImageArgument& image : images) {
      if (image.argument == argument) return &image.shape;
    }
    return nullptr;
  }
};

/// Something that cannot be replayed, and so neither can any later step.
struct Gap {
  std::string what{};
  /// It is a launch of a program that came without its source.
  bool lacks_source = false;
};

/// A launch that the driver refused. An invalid kernel has no name, and an old trace has only the
/// name.
struct Refusal {
  Launch launch{};
};

struct End {
  /// How the recorded program ended, as waitpid reports it.
  std::uint64_t wait_status = 0;
  /// The id of its first process.
  std::uint64_t process = 0;
};

/// The data of the earlier transfer with this ticket.
struct Arrival {
  std::uint64_t ticket = 0;
  std::vector<std::uint64_t> pieces{};
};

/// A process makes its first launch, or one that made a launch exits.
struct Process {
  std::uint64_t id = 0;
  bool exits = false;
  std::uint64_t exit_status = 0;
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
                 step::End, step::Upload, step::Repeat, step::Digest, step::Describe, step::Arrival,
                 step::Process>;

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
