// The elements of a column as doubles, in operations that vectorise.
#pragma once

#include <bit>

#include "reference/numbers/column.hpp"

namespace clprec {

inline double widen(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  const std::uint32_t rebias = magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U;
  const auto normal = std::bit_cast<float>((magnitude << 13) + rebias);
  const float subnormal = static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F;
  const float value = magnitude < 0x400U ? subnormal : normal;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits & 0x8000U) << 16);
}
inline double widen(std::uint32_t bits) { return std::bit_cast<float>(bits); }
inline double widen(std::uint64_t bits) { return std::bit_cast<double>(bits); }

/// Tells an integer from the bits of a real.
template <class Integer>
struct Whole {
  Integer value;
};

template <class Integer>
double widen(Whole<Integer> whole) {
  return static_cast<double>(whole.value);
}

template <class Body>
void with_real(const Format& format, Body body) {
  if (format.type == Type::f16) return body(std::uint16_t{});
  return format.type == Type::f32 ? body(std::uint32_t{}) : body(std::uint64_t{});
}

template <class Body>
void with_element(Kind kind, const Format& format, Body body) {
  if (!is_integral(kind)) return with_real(format, body);
  with_word(size_of(kind, format), [&](auto word) {
    using Word = decltype(word);
    return integer_type(kind, format).is_signed ? body(Whole<std::make_signed_t<Word>>{})
                                                : body(Whole<Word>{});
  });
}

}  // namespace clprec
