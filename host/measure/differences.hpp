// How two arrays differ, gathered in one pass. docs/arrays.md has the rules.
#pragma once

#include <string>

#include "host/measure/norms.hpp"
#include "host/measure/pattern.hpp"

namespace clprec {

/// An element passes within `ulp`, or within atol + rtol * |b|.
struct CompareTolerance {
  double ulp = 0;
  double rtol = 0;
  double atol = 0;
};

struct Mismatch {
  std::uint64_t index = 0;
  double a = 0;
  double b = 0;
  /// The distance in ulps. Infinite if only one is a NaN, or an infinity that the other is not.
  double ulp = 0;
  bool passes = false;
  /// For 64-bit integers that a double cannot hold, the exact values minus `a` and `b`.
  int a_remainder = 0;
  int b_remainder = 0;

  double absolute() const { return std::abs((a - b) + (a_remainder - b_remainder)); }
};

struct Differences : PatternFacts {
  static constexpr std::size_t most_listed = 5;

  /// How many elements differ by more than the tolerance.
  std::uint64_t mismatches = 0;
  std::uint64_t both_nan = 0;
  std::uint64_t zero_signs = 0;
  Mismatch first_zero_sign{};
  /// The maxima leave out elements that are an infinite distance apart.
  double max_ulp = 0;
  double max_relative = 0;
  double max_absolute = 0;
  /// The largest difference between elements that round to one value.
  double max_rounded_away = 0;
  /// The magnitude of the median element of B, to a power of two.
  double typical_size = 0;
  /// Bin i counts distances up to 2^i, and above half of that.
  std::array<std::uint64_t, 65> histogram{};
  /// The worst elements: those over the tolerance first, and then by falling distance.
  std::vector<Mismatch> worst;
  Pattern pattern = Pattern::identical;
  /// How many elements differ by far more than rounding explains.
  std::uint64_t outliers = 0;
  /// What the tests for zeros, bias and structure found, a sentence each.
  std::vector<std::string> remarks;

  bool is_gross() const { return pattern == Pattern::outliers || pattern == Pattern::gross; }
};

class DifferenceCounter {
 public:
  /// Distances count steps between values of `format`, or between integers if it is null. With
  /// `keeps_integers`, two integers that round to one double are a step apart.
  DifferenceCounter(const Format* format, CompareTolerance allowance, bool keeps_integers = true);

  /// Compares the next pieces of the two arrays, which must have the same size.
  void add(const Numbers& a, const Numbers& b);
  const std::vector<Mismatch>& worst() const { return found_.worst; }
  std::uint64_t mismatches() const { return found_.mismatches; }
  Differences result(Resolution resolution = {}) const;

 private:
  /// The elements of one piece that are not bit for bit the same, with one vector for each field.
  /// Each pass over them is a loop without branches, since which elements differ cannot be
  /// predicted.
  struct Candidates {
    std::size_t count = 0;
    /// Each candidate's index in the compared arrays.
    std::vector<std::size_t> index{};
    std::vector<double> a{};
    std::vector<double> b{};
    /// a - b, with any remainders.
    std::vector<double> difference{};
    std::vector<double> ulp{};
    std::vector<std::uint32_t> histogram_bin{};
    std::vector<std::uint32_t> size_key{};
  };

  void gather(const Numbers& a, const Numbers& b, std::size_t start, std::size_t end);
  void measure_distances();
  void set_aside_zero_and_infinite_distances(const Numbers& a, const Numbers& b);
  void count_finite(const Numbers& a, const Numbers& b);
  void count_order();
  Mismatch mismatch_at(std::size_t i, const Numbers& a, const Numbers& b) const;
  void note(const Mismatch& found);

  const Format* format_;
  CompareTolerance allowance_;
  bool keeps_integers_;
  Differences found_;
  SizeCounts sizes_;
  Candidates candidates_;
  Norms norms_;
  /// Whether A was above B at the last element that differed.
  bool was_above_ = false;
};

}  // namespace clprec
