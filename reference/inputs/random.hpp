// Seeded random numbers that are the same on every host.
#pragma once

#include "reference/inputs/draw.hpp"
#include "reference/numbers/format.hpp"

namespace clprec {

/// The generator of kernels/screen/draw.cl, which a device uses too.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(portable::seeded(seed, stream)) {}

  std::uint64_t next() { return portable::draw_word(&state_); }

  /// From `least` to `most`, inclusive.
  int between(int least, int most) { return portable::draw_between(&state_, least, most); }

  /// From 0 up to, but not including, 1.
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  double sign() { return (next() & 1) != 0 ? -1 : 1; }

  /// A positive value with a full random significand, in the binade nearest to 2^exponent that
  /// the format has.
  Bits magnitude(const Format& format, int exponent) {
    return portable::draw_magnitude(&state_, layout_of(format), exponent);
  }

 private:
  std::uint64_t state_;
};

}  // namespace clprec
