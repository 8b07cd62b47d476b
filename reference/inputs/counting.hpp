// The columns of an enumeration, in which the arguments side by side are the bits of a number.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clprec {

/// Writes one argument of the `count` inputs from number `first` on, in elements of `bytes`.
void count_up(std::byte* column, int bytes, std::size_t argument, std::uint32_t first,
              std::size_t count);

/// Whether a column of 32-bit elements holds those numbers.
bool counts_up(const std::byte* column, std::uint32_t first, std::size_t count);

}  // namespace clprec
