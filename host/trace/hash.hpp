#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

namespace clprec {

/// XXH3 of 64 bits, and of 128.
std::uint64_t short_hash(std::string_view bytes);
std::pair<std::uint64_t, std::uint64_t> long_hash(std::string_view bytes);

}  // namespace clprec
