// The pattern in two arrays' differences. It is called noise only if it passes every test here;
// docs/arrays.md lists them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "reference/numbers/format.hpp"

namespace clprec {

enum class Pattern : std::uint8_t {
  identical,
  noise,
  outliers,
  gross,
  zeroed,
  biased,
  structured,
  float_accuracy,
  unknown
};
inline constexpr std::array<std::string_view, 9> pattern_names{
    "identical", "noise",      "outliers",       "gross",  "zeroed",
    "biased",    "structured", "float-accuracy", "unknown"};

/// With fewer differences than this, a trend cannot be told from chance.
inline constexpr std::uint64_t enough_differences = 20;

/// The precision of values that were read from text: the step of the last printed digit.
struct Resolution {
  double relative = 0;
  double absolute = 0;
  /// Whether both texts hold only whole numbers. Those may be counts, which rounding cannot change.
  bool is_whole = false;
  /// Whether doubles may have been computed in float, as far as the caller knows.
  bool may_come_from_float = false;
};

/// All but `elements`, `differing` and `special` are about the finite elements that differ.
struct PatternFacts {
  std::uint64_t elements = 0;
  std::uint64_t differing = 0;
  /// How many elements are an infinite distance apart.
  std::uint64_t special = 0;
  /// |a - b| / |b| in the Euclidean norm.
  double normwise = 0;

  /// How often A is above B, and how often it is further from zero.
  std::uint64_t above = 0;
  std::uint64_t larger = 0;
  /// How often a difference has the sign of the one before it.
  std::uint64_t like_last = 0;
  /// For A and for B: how often only that array is zero, and the other's largest magnitude there.
  std::array<std::uint64_t, 2> zeros{};
  std::array<double, 2> zeroed_size{};
  /// The first and last index, and the greatest common divisor of the steps between indices.
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t stride = 0;
};

/// Histograms of the sizes of the differences and the elements, with a bin for each power of two.
struct SizeCounts {
  static constexpr int exponents = 2048;
  static constexpr int exponent_bias = 1023;
  /// Relative differences are told apart from 2^-63 to 1.
  static constexpr int relative_sizes = 64;

  static int exponent_of(double value) {
    return static_cast<int>(std::bit_cast<Bits>(value) >> 52 & 0x7ff);
  }

  /// An index into `differences`.
  static std::uint32_t key_of(double relative, double absolute) {
    return std::min(std::max(exponent_bias - exponent_of(relative), 0), relative_sizes - 1) *
               exponents +
           exponent_of(absolute);
  }

  /// The exponent of the median element of B that is neither zero nor infinite.
  int median_exponent() const;

  /// Entry r * exponents + e counts differences of relative size 2^-r, whose exponent is e.
  std::vector<std::uint64_t> differences = std::vector<std::uint64_t>(relative_sizes * exponents);
  /// A sample of the elements of B, by exponent.
  std::vector<std::uint64_t> magnitudes = std::vector<std::uint64_t>(exponents);
};

struct PatternFinding {
  Pattern pattern = Pattern::identical;
  std::uint64_t outliers = 0;
  /// What the tests for zeros, bias and structure found, a sentence each.
  std::vector<std::string> remarks{};
};

/// `format` is null for integers.
PatternFinding find_pattern(const PatternFacts& facts, const SizeCounts& sizes,
                            const Format* format, Resolution resolution);

}  // namespace clprec
