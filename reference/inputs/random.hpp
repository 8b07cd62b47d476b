// Seeded random numbers that are the same on every host.
#pragma once

#include <algorithm>

#include "reference/numbers/format.hpp"

namespace clprec {

/// SplitMix64. Unlike <random>, its values are fixed across libraries, and it can start anywhere
/// at no cost, which lets an input follow from its index.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix(seed + golden * mix(stream + 1))) {}

  std::uint64_t next() { return mix(state_ += golden); }

  /// From `least` to `most`, inclusive.
  int between(int least, int most) {
    const auto span = static_cast<std::uint64_t>(std::int64_t{most} - least + 1);
    return static_cast<int>(least + static_cast<std::int64_t>(((next() >> 32) * span) >> 32));
  }

  double sign() { return (next() & 1) != 0 ? -1 : 1; }

  /// A positive value with a full random significand, in the binade nearest to 2^exponent that
  /// the format has.
  Bits magnitude(const Format& format, int exponent) {
    exponent = std::clamp(exponent, format.least_ulp_exponent(), format.emax);
    const Bits hidden = format.fraction_mask() + 1;
    const Bits significand = hidden | (next() & format.fraction_mask());
    if (exponent < format.emin) return significand >> (format.emin - exponent);
    return significand + static_cast<Bits>(exponent - format.emin) * hidden;
  }

 private:
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace clprec
