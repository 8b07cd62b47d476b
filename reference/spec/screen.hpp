// A fast approximation of one output, with a stated margin.
#pragma once

#include <algorithm>

#include "reference/spec/call.hpp"

namespace clprec {

/// The most inputs that are screened at once. Their columns stay in the first two cache levels.
inline constexpr std::size_t block_size = 1536;

struct Batch {
  std::array<const double*, max_arguments> arguments;
  std::size_t count;
  const Format& format;
  const Traits& traits;
  std::size_t arity = 1;
  /// The inputs are a whole block of consecutive finite floats, with one exponent and sign.
  bool evenly_spaced = false;
};

/// Whether the `count` floats from these bits on are Batch::evenly_spaced.
constexpr bool is_evenly_spaced(std::uint32_t first, std::size_t count) {
  return count == block_size && first >> 23 == (first + count - 1) >> 23 &&
         (first >> 23 & 0xff) != 0xff;
}

/// Where |r| lies relative to a power of two.
enum class Side : std::uint8_t { unknown, below, on, above };

struct Screen {
  enum class Accuracy : std::uint8_t {
    exact,
    /// An IEEE 754 operation. `batch` rounds to odd for half and float, which decides as the
    /// exact value would, and to nearest for double.
    rounded,
    /// Within the margins below. `batch` serves half and float only.
    approximate,
  };

  /// Whether the function is a sine or a cosine, whose values follow from sums of angles.
  enum class Wave : std::uint8_t { none, sine, cosine };

  /// The relative error of an approximate `batch`. SLEEF is within 3.5 ulp of a double (2^-50)
  /// and a reduction or a product with pi adds under 2^-51. The worst is rootn, where rounding
  /// 1/n costs up to |ln r| * 2^-53 < 2^-46. In float this margin is 2^-21 ulp.
  static constexpr double batch_margin = 0x1p-45;
  /// The relative error of an inexact `single`: 32 roundings in long double, or at most 2^-6 ulp of
  /// a double. No formula has more than 12, and none calls the C library but for sqrt and fma.
  static constexpr double single_margin =
      std::max<double>(0x1p-59, 16 * std::numeric_limits<long double>::epsilon());

  static constexpr int no_estimator = -1;

  Accuracy accuracy = Accuracy::approximate;
  /// If it is null, `estimator` serves every format.
  void (*batch)(const Batch& batch, double* estimates) = nullptr;
  /// For one input in any format. Used if the screen is exact or has no `estimator`. With neither
  /// `single` nor `estimator`, MPFR judges every double.
  long double (*single)(const Call& call) = nullptr;
  /// Stands in for `batch` and returns true if every input lies where a few operations are enough.
  /// Most floats are tiny or huge, and a sweep meets them in whole blocks. It must be monotonic,
  /// apply on intervals that are more than a block apart, and if it returns two inputs of a block
  /// unchanged, do so for all between.
  bool (*shortcut)(const Batch& batch, double* estimates) = nullptr;
  /// Stands in for `batch` on a block that is evenly spaced, unless it returns false.
  bool (*progression)(const double* x, double* estimates) = nullptr;
  /// The function can leave the range of the screen's own type. Otherwise an estimate of zero
  /// or infinity is exact.
  bool saturates = false;
  /// For functions that stay nearer to a power of two than the margin over much of their
  /// domain. The ulp doubles there.
  Side (*side)(const Call& call, double power_of_two) = nullptr;
  /// One of `estimators`, the ESTIMATE definitions of kernels/math.
  int estimator = no_estimator;
  /// The function cancels so much that even half and float need the estimator's wide form.
  bool cancels = false;
  /// `batch` takes its values from SLEEF. Any other may take them from the C library.
  bool calls_sleef = false;
  Wave wave = Wave::none;

  bool has_estimator() const { return estimator != no_estimator; }

  void estimate(const Batch& inputs, double* estimates) const {
    if (shortcut != nullptr && shortcut(inputs, estimates)) return;
    if (inputs.evenly_spaced && progression != nullptr &&
        progression(inputs.arguments[0], estimates))
      return;
    batch(inputs, estimates);
  }

  Screen with_estimator(int id) const {
    Screen screen = *this;
    screen.estimator = id;
    return screen;
  }

  Screen with_shortcut(bool (*faster)(const Batch&, double*)) const {
    Screen screen = *this;
    screen.shortcut = faster;
    return screen;
  }

  Screen with_progression(bool (*faster)(const double*, double*)) const {
    Screen screen = *this;
    screen.progression = faster;
    return screen;
  }

  Screen as_wave(Wave kind) const {
    Screen screen = *this;
    screen.wave = kind;
    return screen;
  }

  Screen saturating() const {
    Screen screen = *this;
    screen.saturates = true;
    return screen;
  }

  Screen with_side(Side (*known)(const Call&, double)) const {
    Screen screen = *this;
    screen.side = known;
    return screen;
  }
};

}  // namespace clprec
