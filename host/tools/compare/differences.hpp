// How two arrays differ, gathered in one pass. docs/differences.md has the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reference/numbers/format.hpp"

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
  /// Infinite where one is a NaN or an infinity that the other is not.
  double ulp = 0;
  bool passes = false;
};

enum class Pattern : std::uint8_t { identical, noise, outliers, gross };
inline constexpr std::array<std::string_view, 4> pattern_names{"identical", "noise", "outliers",
                                                               "gross"};

/// How finely text gives its values.
struct Resolution {
  double relative = 0;
  double absolute = 0;
};

struct Differences {
  static constexpr std::size_t most_listed = 5;

  std::uint64_t elements = 0;
  std::uint64_t differing = 0;
  /// How many elements differ by more than the tolerance.
  std::uint64_t mismatches = 0;
  /// How many elements are an infinite distance apart. The maxima leave them out.
  std::uint64_t special = 0;
  std::uint64_t both_nan = 0;
  std::uint64_t zero_signs = 0;
  double max_ulp = 0;
  double max_relative = 0;
  double max_absolute = 0;
  /// The largest difference between elements that round to one value.
  double max_rounded_away = 0;
  /// |a - b| / |b| in the Euclidean norm.
  double normwise = 0;
  /// Bin i counts distances up to 2^i, and above half of that.
  std::array<std::uint64_t, 65> histogram{};
  /// The elements over the tolerance come first. Within each group, the largest distance does.
  std::vector<Mismatch> worst;
  Pattern pattern = Pattern::identical;
  /// The elements that differ by more than rounding would explain.
  std::uint64_t outliers = 0;

  bool is_gross() const { return pattern >= Pattern::outliers; }
};

class DifferenceCounter {
 public:
  /// Distances count steps between values of `format`, or between integers if it is null.
  DifferenceCounter(const Format* format, CompareTolerance allowance);

  void add(std::span<const double> a, std::span<const double> b);
  Differences result(Resolution resolution = {}) const;

 private:
  template <class Distance>
  void scan(std::span<const double> a, std::span<const double> b, Distance distance);
  void note(Mismatch found);
  void add_norms(std::span<const double> a, std::span<const double> b);
  void classify(Differences& found, Resolution resolution) const;

  const Format* format_;
  CompareTolerance allowance_;
  Differences found_;
  long double difference_squares_ = 0;
  long double squares_ = 0;
  /// `by_size_` counts differences by the exponents of their relative and absolute sizes.
  /// `magnitudes_` counts the elements of b by their exponent.
  std::vector<std::uint64_t> by_size_;
  std::vector<std::uint64_t> magnitudes_;
};

/// Such as "3 of 16 differ, by up to 2 ulp".
std::string differences_text(const Differences& differences);

/// `value` rounded up to three significant digits.
double at_least(double value);

}  // namespace clprec
