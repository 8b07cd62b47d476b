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
  /// Up to this index, launches have fixed sizes, so that short runs and their witnesses repeat
  /// exactly. A granule takes 0.4 s at 30 microseconds a value, the slowest rate seen on a real
  /// driver. After the listed inputs a GPU gets several, since a launch costs it more than they do.
  static constexpr std::uint64_t fixed_inputs = 1 << 20;
  /// Later launches are sized to take about this long.
  static constexpr double target_seconds = 0.1;

  Schedule(const InputSet& inputs, bool on_gpu, std::size_t largest_size)
      : fixed_size_(on_gpu ? 8 * granule : granule),
        largest_(std::max(largest_size / granule * granule, granule)),
        listed_end_(inputs.is_generated() ? inputs.listed_count() : fixed_inputs),
        enumeration_begin_(inputs.enumeration_begin()) {
    stripes_.push_back({0, enumeration_begin_});
    const std::uint64_t length = whole_granules((inputs.size() - enumeration_begin_) / 16 + 1);
    for (std::uint64_t first = enumeration_begin_; first < inputs.size(); first += length) {
      stripes_.push_back({first, std::min(first + length, inputs.size())});
    }
  }

  /// How many inputs a workspace should hold for `chunk` and the chunks that follow it.
  std::size_t capacity(const Chunk& chunk) const {
    return chunk.first < fixed_inputs ? fixed_size_ : largest_;
  }

  /// After the listed and random inputs, takes the stripes of the enumeration in turn. Some ranges
  /// keep the host busy and others the device, so mixing them keeps both at work.
  std::optional<Chunk> next() {
    const std::lock_guard lock(mutex_);
    for (std::size_t tried = 0; tried < stripes_.size(); ++tried) {
      Stripe& stripe = stripes_[turn_];
      const bool finished = stripe.cursor >= stripe.end;
      if (finished || turn_ != 0) turn_ = (turn_ + 1) % stripes_.size();
      if (finished) continue;
      const std::size_t size = stripe.cursor >= fixed_inputs ? stripe.size
                               : stripe.cursor < listed_end_ ? granule
                                                             : fixed_size_;
      Chunk chunk{stripe.cursor,
                  std::min<std::uint64_t>(size, whole_granules(stripe.end - stripe.cursor))};
      if (chunk.first >= enumeration_begin_)
        chunk.enumerate_from = chunk.first - enumeration_begin_;
      stripe.cursor += chunk.size;
      return chunk;
    }
    return std::nullopt;
  }

  /// Takes note of the slowest launch of a chunk.
  void record(const Chunk& chunk, double seconds) {
    const std::lock_guard lock(mutex_);
    const double fitting =
        static_cast<double>(chunk.size) * std::min(4.0, target_seconds / std::max(seconds, 1e-9));
    const auto stripe = std::find_if(stripes_.begin(), stripes_.end(),
                                     [&](const Stripe& s) { return chunk.first < s.end; });
    stripe->size =
        std::clamp(static_cast<std::size_t>(fitting) / granule * granule, granule, largest_);
  }

  void cancel() {
    const std::lock_guard lock(mutex_);
    for (Stripe& stripe : stripes_) stripe.cursor = stripe.end;
  }

 private:
  /// A range of inputs. Each stripe has a separate launch size, since a function's speed depends on
  /// its arguments.
  struct Stripe {
    std::uint64_t cursor;
    std::uint64_t end;
    std::size_t size = granule;
  };

  const std::size_t fixed_size_;
  const std::size_t largest_;
  const std::uint64_t listed_end_;
  const std::uint64_t enumeration_begin_;
  std::mutex mutex_;
  std::vector<Stripe> stripes_;
  std::size_t turn_ = 0;
};

}  // namespace clprec
