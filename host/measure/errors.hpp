// How far an output is from its reference. docs/precision.md explains the measures.
#pragma once

#include "host/measure/norms.hpp"

namespace clprec {

/// The values of --measure.
enum class Measure : std::uint8_t { automatic, element, norm };
inline constexpr std::array<std::string_view, 3> measure_names{"auto", "element", "norm"};

struct OutputError {
  /// The largest error of a floating-point number, by the measure. Infinite for a wrong NaN or
  /// infinity.
  double worst = 0;
  /// How many integers differ.
  std::uint64_t changed = 0;
  std::uint64_t numbers = 0;
  /// The sum of squared relative errors. A changed integer counts as 1, and an error
  /// e above 1 as 1 + ln e.
  double squares = 0;
  Norms norms{};
  /// The largest error of the integers, by the measure, if they are fixed-point numbers. Infinite
  /// if one of under 64 bits changes, since such numbers are seldom kept in those.
  double as_fixed_point = 0;

  /// The root mean square of the relative errors, by which lines are ranked.
  double typical() const {
    return numbers == 0 ? 0 : std::sqrt(squares / static_cast<double>(numbers));
  }
  /// `worst`, or infinity if an integer changes.
  double largest() const { return changed != 0 ? infinity : worst; }
  bool is_within(double tolerance) const { return changed == 0 && worst <= tolerance; }
};

/// The correct decimal digits of a number with this relative error. They cannot exceed its
/// format's.
inline double digits_for(double error, const Format& format) {
  return std::max(0.0, -std::log10(std::max(error, pow2(-format.precision))));
}

/// Beyond 1, an error leaves no digit, and its size says little more. So in a sum of squares it
/// counts by its logarithm, which keeps a few such elements from drowning all others. A wrong NaN
/// or infinity counts as 1e6.
inline double counted_error(double relative) {
  return relative <= 1 ? relative : 1 + std::log(std::min(relative, 1e6));
}

/// What the errors of an output are relative to.
enum class RelativeTo : std::uint8_t {
  /// Each element itself.
  element,
  /// Each element, or the median magnitude if that is larger.
  median,
  /// The largest element.
  largest,
  /// Nothing: the output has only integers, which must not change.
  exact,
};
inline constexpr std::array<std::string_view, 4> relative_to_names{"element", "median", "largest",
                                                                   "exact"};

/// Measures errors against one reference. Each member of a struct has a scale of its own.
class ErrorScale {
 public:
  /// `reference` holds items of `packing`. The numbers that are set in `left_out` count as zero.
  ErrorScale(const Packing& packing, std::string_view reference, Measure measure,
             const std::vector<bool>& left_out = {});

  /// Adds the errors of `got` against a part of the reference. Both must hold whole items of the
  /// packing.
  void add(std::span<const double> got, std::span<const double> reference,
           OutputError& error) const;

  /// What the error of one of those numbers is divided by.
  double size_of(std::span<const double> reference, std::size_t index) const;

  RelativeTo relative_to = RelativeTo::exact;
  /// How many of the reference's floating-point numbers are NaN or infinite.
  std::size_t nonfinite = 0;
  /// Whether any of its floating-point numbers is finite and not zero.
  bool has_digits = false;
  /// Whether values far below the largest count as zeros, though the others are each judged by
  /// their own size.
  bool has_near_zeros = false;

 private:
  struct Member {
    bool is_real = false;
    /// An error is divided by the reference's magnitude or `least`, whichever is larger. Where the
    /// reference is no larger than `noise`, `at_zero` takes the place of `least`.
    double least = 0;
    double at_zero = 0;
    double noise = 0;
  };

  Packing packing_;
  std::vector<Member> members_;
};

}  // namespace clprec
