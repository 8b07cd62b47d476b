// The three binary formats, and how their values travel: as raw bits or, exactly, as doubles.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

namespace clprec {

/// The encoding of one value, in the low bits.
using Bits = std::uint64_t;

enum class Type : std::uint8_t { f16, f32, f64 };
enum class Rounding : std::uint8_t { nearest_even, toward_zero, upward, downward };

/// Whether `mode` never raises the magnitude of a number with this sign.
constexpr bool truncates(Rounding mode, bool negative) {
  return mode == Rounding::toward_zero ||
         mode == (negative ? Rounding::upward : Rounding::downward);
}

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double signalling_nan = std::numeric_limits<double>::signaling_NaN();
inline constexpr double largest_double = std::numeric_limits<double>::max();

/// 2^exponent, for -1074 <= exponent <= 1023.
constexpr double pow2(int exponent) {
  return std::bit_cast<double>(exponent >= -1022 ? static_cast<Bits>(exponent + 1023) << 52
                                                 : Bits{1} << ((exponent + 1074) & 63));
}

/// value * 2^exponent, without a library call in the common case.
inline double scaled(double value, int exponent) {
  return exponent >= -1022 && exponent <= 1023 ? value * pow2(exponent)
                                               : std::ldexp(value, exponent);
}

inline bool is_signalling(double value) {
  return std::isnan(value) && (std::bit_cast<Bits>(value) & (Bits{1} << 51)) == 0;
}

/// Equality that tells the zeros apart and takes all NaNs for one value.
inline bool same_value(double a, double b) {
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b) || (std::isnan(a) && std::isnan(b));
}

inline bool is_integer(double value) { return std::isfinite(value) && std::rint(value) == value; }

struct Format {
  Type type;
  std::string_view name;  ///< The OpenCL C type.
  int bytes;
  int precision;
  int emin;
  int emax;

  /// Whether double is wide enough to screen this format.
  constexpr bool narrow() const { return type != Type::f64; }
  constexpr int least_ulp_exponent() const { return emin - precision + 1; }
  constexpr int greatest_ulp_exponent() const { return emax - precision + 1; }
  constexpr double min_subnormal() const { return pow2(least_ulp_exponent()); }
  constexpr double min_normal() const { return pow2(emin); }
  constexpr double max() const { return (2 - pow2(1 - precision)) * pow2(emax); }
  constexpr Bits sign_bit() const { return Bits{1} << ((8 * bytes - 1) & 63); }
  constexpr Bits fraction_mask() const { return (Bits{1} << (precision - 1)) - 1; }
  constexpr Bits infinity_bits() const { return (sign_bit() - 1) & ~fraction_mask(); }

  bool is_subnormal(double value) const { return value != 0 && std::abs(value) < min_normal(); }

  /// The gap from a finite value to its neighbour away from zero, as if the exponent had no limit.
  double spacing_at(double value) const {
    return pow2(std::max(value == 0 ? emin : std::ilogb(value), emin) - precision + 1);
  }

  /// Exact. A NaN keeps its sign, its payload and whether it signals.
  double decode(Bits bits) const;
  /// The inverse of decode. The format must hold `value`.
  Bits encode(double value) const;
  double round(double value, Rounding mode = Rounding::nearest_even) const;
  /// The value `steps` places above `value`, stopping at the infinities. The zeros are one place.
  double step(double value, std::int64_t steps) const;
};

inline constexpr Format binary16{Type::f16, "half", 2, 11, -14, 15};
inline constexpr Format binary32{Type::f32, "float", 4, 24, -126, 127};
inline constexpr Format binary64{Type::f64, "double", 8, 53, -1022, 1023};
inline constexpr std::array<const Format*, 3> all_formats{&binary16, &binary32, &binary64};

/// Format::round, quick enough for millions of values.
inline double nearest_in(const Format& format, double value) {
  return format.type == Type::f64                                      ? value
         : format.type == Type::f32 && std::abs(value) <= format.max() ? static_cast<float>(value)
                                                                       : format.round(value);
}

/// Null if no format has this name.
const Format* find_format(std::string_view name);

}  // namespace clprec
