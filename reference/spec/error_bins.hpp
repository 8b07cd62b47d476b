// How errors are ranked and counted. Every screen must agree with MPFR on both.
#pragma once

#include "reference/spec/verdict.hpp"

namespace clprec {

/// Errors are ranked after rounding to this many ulps, or to 30 bits if that is coarser. Among
/// equals the first input wins, so the worst case depends on neither threads nor the screen.
inline constexpr double error_quantum = 0x1p-18;
inline double rank_of(double error) {
  // Adding 2^34 leaves no bit below the quantum.
  constexpr double carrier = error_quantum * 0x1p52;
  if (error < 0x1p12) return (error + carrier) - carrier;
  constexpr Bits unit = Bits{1} << 22;
  return std::min(std::bit_cast<double>((std::bit_cast<Bits>(error) + unit / 2) & ~(unit - 1)),
                  largest_double);
}

/// Bin 0 holds errors up to half an ulp, bin i those up to 2^(i-1), and the last bin the rest.
/// Each edge lies a little above its round value: see half_ulp_edge.
inline constexpr std::size_t histogram_bins = 33;
inline std::uint64_t unclamped_bin_of(double error) {
  const Bits excess =
      std::bit_cast<Bits>(std::max(error, half_ulp_edge)) - std::bit_cast<Bits>(half_ulp_edge);
  return (excess + binary64.fraction_mask()) >> 52;
}
inline std::size_t bin_of(double error) {
  return std::min<std::size_t>(unclamped_bin_of(error), histogram_bins - 1);
}

}  // namespace clprec
