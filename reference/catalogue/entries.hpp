// The vocabulary of catalogue entries, and the groups they come in. Bounds are those of
// OpenCL C 7.4.
#pragma once

#include <numbers>

#include "reference/catalogue/exact_call.hpp"
#include "reference/catalogue/function.hpp"
#include "reference/inputs/families.hpp"
#include "reference/screen/builders.hpp"

namespace clprec {

constexpr Bound ulps(double count) { return {Bound::Form::ulp, count}; }
inline constexpr Bound unbounded{Bound::Form::none};
inline constexpr Bound correctly_rounded{Bound::Form::correctly_rounded};
inline constexpr Bound exact{Bound::Form::exact};
constexpr Bounds always(Bound bound) { return {bound, bound, bound}; }

inline std::vector<Kind> reals(std::size_t count) { return {count, Kind::real}; }
inline std::vector<Kind> real_and_integer() { return {Kind::real, Kind::integer}; }

inline bool is_zero_or_infinite(double value) { return value == 0 || std::isinf(value); }
inline bool is_odd(double value) { return is_integer(value) && !is_integer(value / 2); }

// Values of Function::prescribed.
inline bool only_nan(const Call& /*call*/) { return false; }
inline bool at_zero(const Call& c) { return c.x == 0; }
inline bool at_one(const Call& c) { return c.x == 1; }
inline bool at_infinity(const Call& c) { return std::isinf(c.x); }
inline bool at_zero_or_infinity(const Call& c) { return is_zero_or_infinite(c.x); }
inline bool at_either_zero_or_infinity(const Call& c) {
  return is_zero_or_infinite(c.x) || is_zero_or_infinite(c.y);
}

// Values of Screen::side.
inline Side below_one(const Call& c, double level) {
  return side_of(level, 1, is_zero_or_infinite(c.x) ? 0 : -1);
}

/// Pi in the type of `value`.
template <class Real>
constexpr Real pi_like(Real /*value*/) {
  return std::numbers::pi_v<Real>;
}

std::vector<Function> arithmetic_functions();
std::vector<Function> exponential_functions();
std::vector<Function> trigonometric_functions();
std::vector<Function> special_functions();
std::vector<Function> exact_functions();
Bound relaxed_bound(std::string_view name);
/// The half_ and native_ functions, which take their values from the `plain` ones.
std::vector<Function> reduced_functions(const std::vector<Function>& plain);

}  // namespace clprec
