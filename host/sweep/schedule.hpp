// Cuts the inputs of a job into launches.
#pragma once

#include <algorithm>
#include <mutex>
#include <optional>

#include "reference/inputs/input_set.hpp"

namespace clprec {

struct Chunk {
  std::uint64_t first = 0;
  /// In a sweep, a multiple of `granule`. The last chunk runs past the end of the inputs.
  std::size_t size = 0;
  /// If set, the device makes the inputs, counting up from here.
  std::optional<std::uint32_t> enumerate_from{};
};

/// Shared by the threads of a sweep.
class Schedule {
 public:
  /// Up to `fixed_inputs`, launches have this size, so that short runs and their witnesses repeat
  /// exactly. It takes 0.4 s at 30 microseconds a value, the slowest rate seen on a real driver.
  static constexpr std::size_t fixed_size = granule;
  static constexpr std::uint64_t fixed_inputs = 1 << 20;
  /// Later launches are sized to take about this long.
  static constexpr double target_seconds = 0.1;

  Schedule(const InputSet& inputs, std::size_t largest_size)
      : inputs_(inputs), largest_(std::max(largest_size / granule * granule, fixed_size)) {}

  /// The room that `chunk` and all later ones need.
  std::size_t capacity(const Chunk& chunk) const {
    return chunk.first < fixed_inputs ? fixed_size : largest_;
  }

  std::optional<Chunk> next() {
    const std::lock_guard lock(mutex_);
    if (cursor_ >= inputs_.size()) return std::nullopt;
    const bool enumerating = cursor_ >= inputs_.enumeration_begin();
    const std::uint64_t left =
        (enumerating ? inputs_.size() : inputs_.enumeration_begin()) - cursor_;
    Chunk chunk{cursor_, std::min<std::uint64_t>(cursor_ < fixed_inputs ? fixed_size : size_,
                                                 (left + granule - 1) / granule * granule)};
    if (enumerating) chunk.enumerate_from = cursor_ - inputs_.enumeration_begin();
    cursor_ += chunk.size;
    return chunk;
  }

  /// Takes note of the slowest launch of a chunk.
  void record(const Chunk& chunk, double seconds) {
    const std::lock_guard lock(mutex_);
    const double fitting =
        static_cast<double>(chunk.size) * std::min(4.0, target_seconds / std::max(seconds, 1e-9));
    size_ = std::clamp(static_cast<std::size_t>(fitting) / granule * granule, granule, largest_);
  }

  void cancel() {
    const std::lock_guard lock(mutex_);
    cursor_ = inputs_.size();
  }

 private:
  const InputSet& inputs_;
  const std::size_t largest_;
  std::mutex mutex_;
  std::uint64_t cursor_ = 0;
  std::size_t size_ = fixed_size;
};

}  // namespace clprec
