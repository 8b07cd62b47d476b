// Arrays of raw values, laid out as a kernel reads and writes them.
#pragma once

#include <cstddef>
#include <cstring>

#include "reference/numbers/kind.hpp"

namespace clprec {

/// A geometric function has a column for each lane of its vectors.
inline constexpr std::size_t max_arguments = 8;
inline constexpr std::size_t max_outputs = 4;

using ArgumentBits = std::array<Bits, max_arguments>;
using OutputBits = std::array<Bits, max_outputs>;

template <class Word>
Word load(const std::byte* column, std::size_t index) {
  Word word;
  std::memcpy(&word, column + index * sizeof word, sizeof word);
  return word;
}

template <class Word>
void store(std::byte* column, std::size_t index, Word word) {
  std::memcpy(column + index * sizeof word, &word, sizeof word);
}

/// Calls `body` with a zero of the unsigned type that has `bytes` bytes.
template <class Body>
decltype(auto) with_word(int bytes, Body body) {
  if (bytes == 4) return body(std::uint32_t{});
  if (bytes == 2) return body(std::uint16_t{});
  if (bytes == 1) return body(std::uint8_t{});
  return body(std::uint64_t{});
}

inline Bits load_bits(const std::byte* column, int bytes, std::size_t index) {
  return with_word(bytes, [&](auto word) -> Bits { return load<decltype(word)>(column, index); });
}

inline bool is_constant(const std::byte* column, int bytes, std::size_t count) {
  return std::memcmp(column, column + bytes, (count - 1) * bytes) == 0;
}

inline void store_bits(std::byte* column, int bytes, std::size_t index, Bits bits) {
  with_word(bytes, [&](auto word) { store(column, index, static_cast<decltype(word)>(bits)); });
}

/// Decodes a column. Unlike Format::decode, it may quiet a signalling NaN.
void decode_column(Kind kind, const Format& format, const std::byte* column, std::size_t count,
                   double* values);

}  // namespace clprec
