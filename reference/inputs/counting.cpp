#include "reference/inputs/counting.hpp"

#include "reference/numbers/column.hpp"
#include "reference/numbers/isa.hpp"

namespace clprec {

void count_up(std::byte* column, int bytes, std::size_t argument, std::uint32_t first,
              std::size_t count) {
  with_word(bytes, [&](auto word) {
    vectorised([=, shift = static_cast<std::uint32_t>(16 * argument)] {
      std::uint32_t number = first;
      for (std::size_t i = 0; i < count; ++i, ++number)
        store(column, i, static_cast<decltype(word)>(number >> shift));
    });
  });
}

bool counts_up(const std::byte* column, std::uint32_t first, std::size_t count) {
  return vectorised([=] {
    std::uint32_t number = first;
    std::uint32_t differences = 0;
    for (std::size_t i = 0; i < count; ++i, ++number)
      differences |= load<std::uint32_t>(column, i) ^ number;
    return differences == 0;
  });
}

}  // namespace clprec
