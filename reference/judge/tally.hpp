// What is kept of many verdicts. Tallies merge in any order to the same result.
#pragma once

#include <vector>

#include "reference/judge/verdict.hpp"

namespace clprec {

/// Errors are ranked after rounding to this many ulps, or to 30 bits if that is coarser. Among
/// equals the first input wins, so the worst case depends on neither threads nor the screen.
inline constexpr double error_quantum = 0x1p-18;
double rank_of(double error);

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

/// One result. Its arguments follow from the index.
struct Sample {
  std::uint64_t index = 0;
  OutputBits got{};
  Finding finding = Finding::none;
  /// How many inputs the launch held.
  std::uint32_t launch = 0;

  bool operator==(const Sample&) const = default;
};

struct Tally {
  static constexpr std::size_t witnesses_per_finding = 3;

  std::array<std::uint64_t, finding_count> findings{};
  std::array<std::uint64_t, histogram_bins> histogram{};
  /// The rank of the largest error. Negative until one is measured.
  double worst_rank = -1;
  Sample worst;
  /// The first few of each violation and warning, by finding and index.
  std::vector<Sample> witnesses;
  std::uint64_t digest = 0;
  /// How many results the screen left to MPFR.
  std::uint64_t exact_judgements = 0;

  /// Whether add() would record the same for every error that `verdict` leaves possible, given
  /// that an earlier input has an error of rank `known_worst`.
  bool settles(const Verdict& verdict, double known_worst) const;
  /// Inputs must be added in rising order.
  void add(const Verdict& verdict, Sample sample, double known_worst);
  /// For results that are allowed and cannot be the worst.
  void add_settled(std::size_t bin, std::uint64_t count);
  void merge(const Tally& other);

  /// The highest rank that an input at `index` or later must exceed to become the worst.
  double rank_to_beat(std::uint64_t index) const {
    return worst.index < index ? worst_rank
                               : worst_rank - std::max(error_quantum, worst_rank * 0x1p-29);
  }

  /// Bit f is set if finding f has all its witnesses before `index`.
  std::uint32_t witnessed_before(std::uint64_t index) const;

  /// For results that can be neither a witness nor the worst. An infinite error is not measured.
  void add_plain(Finding finding, double error, std::uint64_t count) {
    findings[static_cast<std::size_t>(finding)] += count;
    if (error != infinity) histogram[bin_of(error)] += count;
  }

  std::uint64_t count(Finding finding) const { return findings[static_cast<std::size_t>(finding)]; }
  std::uint64_t inputs() const;
  std::uint64_t violations() const;
};

}  // namespace clprec
