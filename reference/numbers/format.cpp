#include "reference/numbers/format.hpp"

#include <algorithm>

namespace clprec {

double Format::decode(Bits bits) const {
  if (!narrow()) return std::bit_cast<double>(bits);
  const Bits magnitude = bits & (sign_bit() - 1);
  const Bits sign = (bits & sign_bit()) != 0 ? binary64.sign_bit() : 0;
  const int shift = binary64.precision - precision;
  Bits wide = 0;
  if (magnitude >= infinity_bits()) {
    wide = binary64.infinity_bits() | (magnitude & fraction_mask()) << shift;
  } else if (magnitude > fraction_mask()) {
    wide = (magnitude << shift) + (static_cast<Bits>(binary64.emax - emax) << 52);
  } else {
    wide = std::bit_cast<Bits>(static_cast<double>(magnitude) * min_subnormal());
  }
  return std::bit_cast<double>(sign | wide);
}

Bits Format::encode(double value) const {
  const auto bits = std::bit_cast<Bits>(value);
  if (!narrow()) return bits;
  const Bits wide = bits & ~binary64.sign_bit();
  const Bits sign = bits != wide ? sign_bit() : 0;
  const int shift = binary64.precision - precision;
  if (!std::isfinite(value)) return sign | infinity_bits() | ((wide >> shift) & fraction_mask());
  if (std::abs(value) < min_normal()) {
    return sign | static_cast<Bits>(std::abs(value) / min_subnormal());
  }
  return sign | (wide - (static_cast<Bits>(binary64.emax - emax) << 52)) >> shift;
}

double Format::round(double value, Rounding mode) const {
  if (!narrow() || !std::isfinite(value) || value == 0) return value;
  const bool down = truncates(mode, value < 0);
  const double ulp = pow2(std::clamp(std::ilogb(value), emin, emax) - precision + 1);
  const double units = std::abs(value) / ulp;
  const double whole = mode == Rounding::nearest_even ? std::rint(units)
                       : down                         ? std::floor(units)
                                                      : std::ceil(units);
  if (whole * ulp <= max()) return std::copysign(whole * ulp, value);
  return std::copysign(down ? max() : infinity, value);
}

double Format::step(double value, std::int64_t steps) const {
  const auto limit = static_cast<std::int64_t>(infinity_bits());
  const auto magnitude = static_cast<std::int64_t>(encode(value) & (sign_bit() - 1));
  const std::int64_t from = std::signbit(value) ? -magnitude : magnitude;
  const std::int64_t to = std::clamp(from + steps, -limit, limit);
  if (to == 0) return std::copysign(0.0, value);
  return decode(to < 0 ? sign_bit() | static_cast<Bits>(-to) : static_cast<Bits>(to));
}

const Format* find_format(std::string_view name) {
  for (const Format* format : all_formats) {
    if (format->name == name) return format;
  }
  return nullptr;
}

}  // namespace clprec
