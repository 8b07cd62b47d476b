// Replays of the program as it was recorded. Every function throws WorkerLost.
#pragma once

#include "host/precision/lines.hpp"
#include "host/tools/analyze/recording.hpp"

namespace clprec {

/// An element of a buffer that a launch wrote.
struct LaunchEvent {
  std::size_t launch;
  std::size_t argument;
  std::size_t element = 0;
  /// Its value, or its two values.
  std::vector<std::string> values{};
  /// How many elements of the buffer are alike.
  std::size_t count = 0;
  /// For a NaN or infinity: another argument that held one before the launch.
  std::optional<std::size_t> source{};
};

struct ReadMismatch {
  /// The place among the results, and how many launches came before it.
  std::size_t result;
  std::size_t launches;
  /// The largest of any read, norm-wise. Infinite if integers or bytes differ.
  double difference;
};

struct Pass {
  /// After each launch, one for each buffer that it may write.
  std::vector<RangeDigest> digests;
  /// The first read that differs from the recorded one.
  std::optional<ReadMismatch> mismatch;
  std::size_t checked_reads = 0;
  double seconds = 0;
};

Pass replay_with_digests(const Recording& recording, const Target& target,
                         const StudyProgress& progress);

/// Whether the reads differ from the recorded ones only where they hold memory that the program
/// never initialised. A value that is computed from such memory does not count as that.
bool differs_only_in_garbage(const Recording& recording, const Target& target);

/// Which buffers to search: those that are declared with floating-point numbers, or those that may
/// hide some behind another type.
enum class Reals : std::uint8_t { declared, hidden };

/// The first element that a launch turns into a NaN or an infinity.
std::optional<LaunchEvent> first_nonfinite(const Recording& recording, const Target& target,
                                           const Pass& pass, Reals reals);

/// The first launch after which two passes differ by more than the bits of NaNs.
std::optional<LaunchEvent> first_difference(const Recording& recording,
                                            const std::array<const Target*, 2>& targets,
                                            const std::array<const Pass*, 2>& passes);

/// How the launch's kernel sees that argument. Bytes, if that is unknown.
Packing packing_in_launch(const Recording& recording, const step::Launch& launch,
                          std::size_t argument);

}  // namespace clprec
