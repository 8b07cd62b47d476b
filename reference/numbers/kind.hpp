// What an argument or output holds, and how integers travel as doubles.
#pragma once

#include "reference/numbers/format.hpp"

namespace clprec {

enum class Kind : std::uint8_t {
  real,
  code,     ///< An unsigned integer as wide as the format. It travels as the real with its bits.
  mask,     ///< A signed integer as wide as the format.
  integer,  ///< An int that is an exponent, a quotient or a sign.
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
};

constexpr bool is_integral(Kind kind) { return kind >= Kind::mask; }

struct IntegerType {
  std::string_view name;  ///< The OpenCL C type.
  int bytes;
  bool is_signed;

  constexpr Bits all_bits() const { return ~Bits{0} >> (64 - 8 * bytes); }
  constexpr Bits greatest_bits() const { return all_bits() >> (is_signed ? 1 : 0); }
  /// One more than the greatest value.
  constexpr double limit() const { return pow2(8 * bytes - (is_signed ? 1 : 0)); }
  constexpr double least() const { return is_signed ? -limit() : 0; }
  /// In 64 bits this rounds to limit(), which stands for it.
  constexpr double greatest() const { return limit() - 1; }

  /// The same integer in 64 bits.
  constexpr Bits extend(Bits bits) const {
    return bits > greatest_bits() ? bits | ~all_bits() : bits;
  }
};

inline constexpr auto integer_types = std::to_array<IntegerType>({
    {"char", 1, true},
    {"uchar", 1, false},
    {"short", 2, true},
    {"ushort", 2, false},
    {"int", 4, true},
    {"uint", 4, false},
    {"long", 8, true},
    {"ulong", 8, false},
});

/// The name of the unsigned integer type with this many bytes.
constexpr std::string_view unsigned_name(int bytes) {
  return integer_types.at(2 * std::countr_zero(static_cast<unsigned>(bytes)) + 1).name;
}

/// For every kind but `real`.
constexpr const IntegerType& integer_type(Kind kind, const Format& format) {
  if (kind >= Kind::int8)
    return integer_types[static_cast<int>(kind) - static_cast<int>(Kind::int8)];
  const int bytes = kind == Kind::integer ? 4 : format.bytes;
  // No type has over 8 bytes. The `| 8` shows GCC that the index is in range.
  return integer_types[2 * std::countr_zero(static_cast<unsigned>(bytes) | 8) +
                       (kind == Kind::code ? 1 : 0)];
}

constexpr int size_of(Kind kind, const Format& format) {
  return kind == Kind::real ? format.bytes : integer_type(kind, format).bytes;
}

constexpr std::string_view type_name(Kind kind, const Format& format) {
  return kind == Kind::real ? format.name : integer_type(kind, format).name;
}

/// Exact, but for a 64-bit integer, which is rounded to nearest.
double decode(Kind kind, const Format& format, Bits bits);
/// What `decode` rounded off.
double decode_residual(Kind kind, const Format& format, Bits bits);
/// An integer is clamped to its type.
Bits encode(Kind kind, const Format& format, double value);

/// Every right integer output is a double or the greatest of its type. Any other decodes to this.
inline constexpr double no_right_integer = 0.5;
double decode_output(Kind kind, const Format& format, Bits bits);

}  // namespace clprec
