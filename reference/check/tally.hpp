// What is kept of many verdicts. Tallies merge in any order to the same result.
#pragma once

#include <map>
#include <vector>

#include "reference/spec/error_bins.hpp"

namespace clprec {

/// One result. Its arguments follow from the index.
struct Sample {
  std::uint64_t index = 0;
  OutputBits got{};
  Finding finding = Finding::none;
  /// How many inputs the launch held.
  std::uint32_t launch = 0;

  bool operator==(const Sample&) const = default;
};

/// The results that break one rule in one region.
struct Breaches {
  std::uint64_t count = 0;
  /// The rank of the largest error, or 0 if the rule has none. Among equals, `worst` is the first.
  double worst_rank = -1;
  Sample worst;

  void merge(const Breaches& other);
  bool operator==(const Breaches&) const = default;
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
  /// Of the results that add() has seen. Those of add_plain() have no region.
  std::map<std::pair<Finding, Region>, Breaches> breaches;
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

  bool operator==(const Tally&) const = default;
};

}  // namespace clprec
