// How the error against double grows from launch to launch.
#pragma once

#include "host/precision/study.hpp"
#include "host/tools/analyze/recording.hpp"

namespace clprec {

struct GrowthPoint {
  std::size_t launch;
  /// The largest norm-wise error of a buffer that was written since the last point, and its
  /// argument.
  double error = 0;
  std::string argument{};
  /// The norm of that buffer in double.
  long double size = 0;
};

enum class GrowthKind : std::uint8_t { unknown, none, drift, step, exponential, chaos };
constexpr std::string_view name_of(GrowthKind kind) {
  return name_in(std::array{"unknown", "none", "drift", "step", "exponential", "chaos"}, kind);
}

struct Growth {
  std::vector<GrowthPoint> points{};
  GrowthKind kind = GrowthKind::unknown;
  /// For a step: the launch that makes it.
  std::optional<std::size_t> launch{};
  std::string text{};
};

/// Runs the program as it was recorded beside a replay in double. Throws WorkerLost.
class GrowthMeter {
 public:
  /// Measures after each launch from `first` to `last`, or after 128 of them if they are more.
  GrowthMeter(const Recording& recording, const Target& target, std::size_t first,
              std::size_t last);

  /// Takes `reference` up to the step at `end`, and measures on the way.
  void advance(Replay& reference, std::size_t end);

  std::vector<GrowthPoint> points;

 private:
  void measure(Replay& reference, GrowthPoint& point);

  const Recording& recording_;
  Replay own_;
  std::size_t measured_ = 0;
  std::size_t next_step_ = 0;
  /// The live buffers that were written since the last point, with their arguments' names.
  std::map<std::uint64_t, std::pair<BufferRange, std::string>> written_;
};

/// May measure again around a jump, to find its launch. Throws WorkerLost.
Growth explain_growth(const Recording& recording, const Study& study, const Target& target,
                      std::vector<GrowthPoint> points);

}  // namespace clprec
