#pragma once

#include <span>

#include "reference/formula/exact_value.hpp"

namespace clprec {

struct ExactSum {
  ExactValue sum;
  /// The sum of the terms' magnitudes over the magnitude of their sum.
  double condition = 1;
};

/// The sum of x, or of x * y if `y` is not empty, with each value rounded to `format` first. The
/// sum is undefined if a rounded value is not finite.
ExactSum exact_sum(std::span<const double> x, std::span<const double> y, const Format& format);

}  // namespace clprec
