// How far two values, or two arrays, are apart. Every comparison of arrays builds on this, and none
// of it overflows or underflows for finite data.
#pragma once

#include "host/source/packing.hpp"

namespace clprec {

/// Unlike &&, this has no branch, so a loop over it is vectorised.
inline bool are_finite(double a, double b) {
  const bool first = std::abs(a) < infinity;
  const bool second = std::abs(b) < infinity;
  return first & second;
}

/// |a - b| at `index`. It is zero for two NaNs or equal infinities, and infinite for any other pair
/// that is not finite.
long double distance_between(const Numbers& a, const Numbers& b, std::size_t index);

/// The same distance between two values, divided by `size`.
inline double relative_distance(double a, double b, double size) {
  if (a == b || same_value(a, b)) return 0;
  if (!are_finite(a, b)) return infinity;
  const double distance = std::abs(a - b);
  return distance < infinity ? distance / size : std::abs(a / 2 - b / 2) / (size / 2);
}

/// Rounding errors are 2^29 times as small in double as in float. So an output whose norm-wise
/// error against double is larger than this is almost zero in double: it is itself a rounding
/// error, as a residual is.
inline constexpr double vanishing_error = 0x1p20;

/// The Euclidean norms of a reference, and of the difference of other values from it. They are
/// gathered piece by piece. A pair with a NaN or an infinity is unmatched, unless both are the
/// same.
class Norms {
 public:
  /// Each `add` takes the next pieces of both arrays, which must have the same size.
  void add(std::span<const double> values, std::span<const double> reference);
  void add(const Numbers& values, const Numbers& reference);
  /// This one takes whole items of `packing`, and leaves out their integer members.
  void add(const Packing& packing, std::span<const double> values,
           std::span<const double> reference);

  bool has_unmatched() const { return has_unmatched_; }
  /// The norm of the reference's finite values.
  long double size() const { return std::sqrt(squares_ + unmatched_squares_); }
  /// The norm of the difference. Infinite if a pair is unmatched.
  long double difference() const {
    return has_unmatched_ ? infinity : std::sqrt(difference_squares_);
  }
  /// The norm-wise error: the difference over the size.
  double relative() const { return has_unmatched_ ? infinity : relative_among_finite(); }
  double relative_among_finite() const;

 private:
  // A long double has the range for the square of any double.
  long double difference_squares_ = 0;
  long double squares_ = 0;
  long double unmatched_squares_ = 0;
  bool has_unmatched_ = false;
};

}  // namespace clprec
