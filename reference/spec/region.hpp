// The kinds of input at which a function can fail. They tell one fault from another.
#pragma once

#include "reference/spec/rules.hpp"

namespace clprec {

enum class Region : std::uint8_t {
  ordinary,
  near_overflow,
  huge_argument,
  near_underflow,
  tiny_argument,
  zero_argument,
  infinite_argument,
  nan_argument,
  /// Any other argument with a prescribed, infinite or NaN result, such as 1 in sinpi.
  special_point,
};

struct RegionText {
  std::string_view name;  ///< As in JSON.
  std::string_view inputs;
};

inline constexpr auto region_texts = std::to_array<RegionText>({
    {"ordinary", "ordinary arguments"},
    {"near-overflow", "results near overflow"},
    {"huge-argument", "huge arguments"},
    {"near-underflow", "results near underflow"},
    {"tiny-argument", "tiny arguments"},
    {"zero-argument", "zero arguments"},
    {"infinite-argument", "infinite arguments"},
    {"nan-argument", "NaN arguments"},
    {"special-point", "special arguments"},
});

static_assert(region_texts.size() == static_cast<std::size_t>(Region::special_point) + 1);

constexpr const RegionText& text_of(Region region) {
  return region_texts.at(static_cast<std::size_t>(region));
}

/// `truth` may be a screen's enclosure. If it is unknown, the arguments alone decide.
Region region_of(const Rules& rules, const Arguments& arguments, const Truth& truth);

}  // namespace clprec
