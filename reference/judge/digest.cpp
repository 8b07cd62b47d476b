#include "reference/judge/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "reference/screen/isa.hpp"
#include "reference/screen/screen.hpp"

namespace clprec {

namespace {

std::uint64_t hash_constant(Bits bits, std::uint64_t place) {
  return XXH3_64bits_withSeed(&bits, sizeof bits, ~place);
}

}  // namespace

std::uint64_t digest_constant(const Format& format, double value, std::uint64_t place) {
  return hash_constant(std::isnan(value) ? format.sign_bit() - 1 : format.encode(value), place);
}

std::uint64_t digest_column(Kind kind, const Format& format, const std::byte* column,
                            std::size_t count, std::uint64_t place) {
  const int bytes = size_of(kind, format);
  const auto hash = [&](const void* data) {
    const auto* values = static_cast<const std::byte*>(data);
    if (is_constant(values, bytes, count)) return hash_constant(load_bits(values, bytes, 0), place);
    const std::uint64_t content = XXH3_64bits(values, count * bytes);
    return XXH3_64bits_withSeed(&content, sizeof content, place);
  };
  if (kind != Kind::real) return hash(column);
  return with_word(format.bytes, [&](auto zero) {
    using Word = decltype(zero);
    const auto magnitude = static_cast<Word>(format.sign_bit() - 1);
    const auto largest = static_cast<Word>(format.infinity_bits());
    std::array<Word, block_size> alike;
    vectorised([=, out = alike.data()] {
      for (std::size_t i = 0; i < count; ++i) {
        const auto word = load<Word>(column, i);
        out[i] = (word & magnitude) > largest ? magnitude : word;
      }
    });
    return hash(alike.data());
  });
}

}  // namespace clprec
