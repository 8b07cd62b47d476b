// How the error against double grows from launch to launch.
#pragma once

#include "host/precision/study.hpp"
#include "host/tools/analyze/recording.hpp"

namespace clprec {

struct GrowthPoint {
  std::size_t launch;
  std::string kernel;
  /// The largest norm-wise error of any buffer written since the previous point, and that buffer's
  /// parameter name.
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
  /// For `GrowthKind::step`, the launch at which the error jumps.
  std::optional<std::size_t> launch{};
  /// The first point at which the error exceeds a few roundings.
  std::optional<GrowthPoint> onset{};
  std::string text{};
};

/// Replays the program as recorded, in step with a replay in double, and measures the error between
/// them. Throws WorkerLost.
class GrowthMeter {
 public:
  /// Measures after each launch from `first` to `last`, or after about 128 of them if there are
  /// more.
  GrowthMeter(const Recording& recording, const Target& target, std::size_t first,
              std::size_t last);

  /// Advances `reference` to the step `end`, and measures on the way.
  void advance(Replay& reference, std::size_t end);

  std::vector<GrowthPoint> points;

 private:
  void measure(Replay& reference, GrowthPoint& point);

  const Recording& recording_;
  Replay own_;
  std::size_t measured_ = 0;
  std::size_t next_step_ = 0;
  std::size_t next_launch_ = 0;
  /// The live buffers that were written since the last point, with their arguments' names.
  std::map<std::uint64_t, std::pair<BufferRange, std::string>> written_;
};

/// Classifies the growth that `points` show. It may measure again around a jump, to find the launch
/// that makes it. Throws WorkerLost.
Growth explain_growth(const Recording& recording, const Study& study, const Target& target,
                      std::vector<GrowthPoint> points);

}  // namespace clprec
