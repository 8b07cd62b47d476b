#include "reference/numbers/kind.hpp"

#include <algorithm>

namespace clprec {

double decode(Kind kind, const Format& format, Bits bits) {
  if (!is_integral(kind)) return format.decode(bits);
  const IntegerType& type = integer_type(kind, format);
  return type.is_signed ? static_cast<double>(static_cast<std::int64_t>(type.extend(bits)))
                        : static_cast<double>(bits);
}

double decode_residual(Kind kind, const Format& format, Bits bits) {
  if (!is_integral(kind) || size_of(kind, format) < 8) return 0;
  constexpr Bits low = 0xffff'ffff;
  // Each half is a double, and the high one is within 2^33 of the rounded whole.
  return (decode(kind, format, bits & ~low) - decode(kind, format, bits)) +
         static_cast<double>(bits & low);
}

Bits encode(Kind kind, const Format& format, double value) {
  if (!is_integral(kind)) return format.encode(value);
  const IntegerType& type = integer_type(kind, format);
  if (value >= type.greatest()) return type.greatest_bits();
  if (value >= 0) return static_cast<Bits>(value);
  return (0 - static_cast<Bits>(-std::max(value, type.least()))) & type.all_bits();
}

double decode_output(Kind kind, const Format& format, Bits bits) {
  const bool held = decode_residual(kind, format, bits) == 0 ||
                    bits == integer_type(kind, format).greatest_bits();
  return held ? decode(kind, format, bits) : no_right_integer;
}

}  // namespace clprec
