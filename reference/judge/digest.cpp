#include "reference/judge/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "reference/screen/isa.hpp"
#include "reference/screen/screen.hpp"

namespace clprec {

std::uint64_t digest_column(Kind kind, const Format& format, const std::byte* column,
                            std::size_t count, std::uint64_t place) {
  const auto hash = [&](const void* data, std::size_t bytes) {
    const std::uint64_t content = XXH3_64bits(data, bytes);
    return XXH3_64bits_withSeed(&content, sizeof content, place);
  };
  if (kind == Kind::integer) return hash(column, count * sizeof(std::int32_t));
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
    return hash(alike.data(), count * sizeof(Word));
  });
}

}  // namespace clprec
