#include "reference/check/digest.hpp"

#include "reference/inputs/draw.hpp"
#include "reference/numbers/isa.hpp"
#include "reference/spec/screen.hpp"

namespace clprec {
namespace {

struct Keys {
  Keys() {
    for (std::uint32_t i = 0; i < block_size; ++i) {
      low[i] = portable::half_key(2 * i);
      high[i] = portable::half_key(2 * i + 1);
      sums[i + 1] = sums[i] + low[i];
      moments[i + 1] = moments[i] + std::uint64_t{low[i]} * i;
    }
  }

  std::array<std::uint32_t, block_size> low{};
  std::array<std::uint32_t, block_size> high{};
  /// sums[n] is the sum of the first n elements of `low`.
  std::array<std::uint64_t, block_size + 1> sums{};
  /// As `sums`, with each element multiplied by its index.
  std::array<std::uint64_t, block_size + 1> moments{};
};

const Keys keys;

}  // namespace

std::uint64_t digest_constant(float value, std::size_t count, std::uint64_t place) {
  const Bits bits =
      std::isnan(value) ? binary32.sign_bit() - 1 : std::bit_cast<std::uint32_t>(value);
  return bits * keys.sums.at(count) * portable::block_key(place);
}

std::uint64_t digest_counting(std::uint32_t first, std::size_t count, std::uint64_t place) {
  return (first * keys.sums.at(count) + keys.moments.at(count)) * portable::block_key(place);
}

std::uint64_t digest_column(Kind kind, const Format& format, const std::byte* column,
                            std::size_t count, std::uint64_t place) {
  return portable::block_key(place) * with_word(size_of(kind, format), [&](auto zero) {
           using Word = decltype(zero);
           constexpr Word magnitude = std::numeric_limits<Word>::max() >> 1;
           const auto largest = kind == Kind::real
                                    ? static_cast<Word>(magnitude & ~format.fraction_mask())
                                    : magnitude;
           return vectorised([=] {
             std::uint64_t sum = 0;
             for (std::size_t i = 0; i < count; ++i) {
               const auto raw = load<Word>(column, i);
               const Word word = (raw & magnitude) > largest ? magnitude : raw;
               sum += std::uint64_t{static_cast<std::uint32_t>(word)} * keys.low[i];
               if constexpr (sizeof word == 8) sum += (word >> 32) * keys.high[i];
             }
             return sum;
           });
         });
}

std::uint64_t digest_block(const Rules& rules,
                           const std::array<const std::byte*, max_outputs>& columns,
                           std::size_t count, std::uint64_t first) {
  std::uint64_t digest = 0;
  for (std::size_t o = 0; o < rules.function.outputs.size(); ++o)
    digest +=
        digest_column(rules.function.outputs[o].kind, rules.format, columns[o], count, first + o);
  return digest;
}

}  // namespace clprec
