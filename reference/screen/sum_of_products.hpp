// A sum of products whose relative error is small however much it cancels.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>

#include "reference/numbers/format.hpp"

namespace clprec {

/// Real is double for factors that are halves or floats, and long double for any.
template <class Real>
class SumOfProducts {
 public:
  /// At most four times.
  SumOfProducts& add(double a, double b) {
    const Real product = static_cast<Real>(a) * b;
    terms_.at(count_++) = product;
    plain_sum_ += product;
    if constexpr (!std::is_same_v<Real, double>) {
      // Dekker's product: each partial product of the halves has at most 54 bits.
      const Real a_high = high_half(a);
      const Real b_high = high_half(b);
      const Real a_low = a - a_high;
      const Real b_low = b - b_high;
      terms_.at(count_++) =
          (((a_high * b_high - product) + a_high * b_low) + a_low * b_high) + a_low * b_low;
    }
    return *this;
  }

  /// Priest's doubly compensated sum, which is within two units of roundoff (Higham, Accuracy and
  /// Stability of Numerical Algorithms, 4.3). Zero is +0.
  Real value() {
    const auto terms = std::span(terms_).first(count_);
    if (!std::isfinite(plain_sum_)) return plain_sum_;  // Some factor is infinite or NaN.
    for (std::size_t i = 1; i < terms.size(); ++i) {
      for (std::size_t j = i; j > 0 && std::abs(terms[j - 1]) < std::abs(terms[j]); --j)
        std::swap(terms[j - 1], terms[j]);
    }
    Real sum = 0;
    Real carry = 0;
    for (const Real term : terms) {
      const Real y = carry + term;
      const Real t = y + sum;
      const Real z = (term - (y - carry)) + (y - (t - sum));
      sum = t + z;
      carry = z - (sum - t);
    }
    return sum;
  }

 private:
  static Real high_half(double value) {
    return std::bit_cast<double>(std::bit_cast<Bits>(value) & ~((Bits{1} << 27) - 1));
  }

  std::array<Real, 8> terms_{};
  std::size_t count_ = 0;
  Real plain_sum_ = 0;
};

}  // namespace clprec
