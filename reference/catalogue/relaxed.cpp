// The bounds of float under -cl-fast-relaxed-math (OpenCL C 7.4). The table's other functions may
// be derived from these with no stated bound, and no query tells whether they are.
#include "reference/catalogue/entries.hpp"

namespace clprec {
namespace {

bool between(double value, double least, double most) {
  return std::abs(value) >= least && std::abs(value) <= most;
}

Bound division(const Call& c, bool in_domain) {
  return in_domain ? ulps(c.traits.embedded ? 3 : 2.5) : outside_domain;
}

double base_ulps(const Call& c) { return c.traits.embedded ? 4 : 3; }

constexpr Bound reciprocal = varying("2.5 ulp (embedded: 3) on 2^-126..2^126", [](const Call& c) {
  return division(c, between(c.x, 0x1p-126, 0x1p126));
});
constexpr Bound quotient = varying("2.5 ulp (embedded: 3) on 2^-62..2^62", [](const Call& c) {
  return division(c, between(c.x, 0x1p-62, 0x1p62) && between(c.y, 0x1p-62, 0x1p62));
});
constexpr Bound radians = varying("2^-11 absolute on -pi..pi", [](const Call& c) {
  return between(c.x, 0, std::numbers::pi) ? absolute(0x1p-11) : outside_domain;
});
constexpr Bound half_turns = varying("2^-11 absolute on -1..1", [](const Call& c) {
  return between(c.x, 0, 1) ? absolute(0x1p-11) : outside_domain;
});
constexpr Bound exponential = varying("3 (embedded: 4) + floor(|2x|) ulp", [](const Call& c) {
  return ulps(base_ulps(c) + std::floor(std::abs(2 * c.x)));
});
constexpr Bound logarithm = varying(
    "2^-21 absolute on 0.5..2, else 3 ulp (embedded: 4)",
    [](const Call& c) { return c.x >= 0.5 && c.x <= 2 ? absolute(0x1p-21) : ulps(base_ulps(c)); });

constexpr auto relaxed_bounds = std::to_array<std::pair<std::string_view, Bound>>({
    {"recip", reciprocal},
    {"div", quotient},
    {"acos", ulps(4096)},
    {"asin", ulps(4096)},
    {"atan", ulps(4096)},
    {"sin", radians},
    {"cos", radians},
    {"sincos", radians},
    {"sinpi", half_turns},
    {"cospi", half_turns},
    {"exp", exponential},
    {"exp2", exponential},
    {"log", logarithm},
    {"log2", logarithm},
    {"log10", logarithm},
    {"mul_add", fused_or_twice_rounded},
});

}  // namespace

Bound relaxed_bound(std::string_view name) {
  for (const auto& [listed, bound] : relaxed_bounds) {
    if (listed == name) return bound;
  }
  return unbounded;
}

}  // namespace clprec
