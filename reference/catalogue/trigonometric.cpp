// The trigonometric functions and their inverses, in radians and in half-turns.
#include "reference/catalogue/entries.hpp"
#include "reference/screen/progression.hpp"

namespace clprec {
namespace {

// Arguments in half-turns are reduced without rounding, so results keep their relative accuracy
// next to every root and pole.

/// x reduced to [-1, 1].
template <class Real>
Real modulo_two(Real x) {
  return x - 2 * std::rint(x / 2);
}

Screen sinpi_screen() {
  return library<Routine::sin>(
      [](auto c, auto value) { return value == 0 ? std::copysign(value, c.x) : value; },
      [](auto c) {
        const auto r = modulo_two(c.x);
        return pi_like(r) * (std::abs(r) > 0.5 ? std::copysign(decltype(r){1}, r) - r : r);
      });
}

/// 0.5 - |r| rounds only for |r| < 0.25, where that moves the result by less than its last place.
Screen cospi_screen() {
  return library<Routine::sin>(
      detail::Unchanged{}, [](auto c) { return pi_like(c.x) * (0.5 - std::abs(modulo_two(c.x))); });
}

/// Past a quarter turn, the tangent is the reciprocal of that of the distance to the pole.
Screen tanpi_screen() {
  return library<Routine::tan>(
      [](auto c, auto value) {
        const auto r = c.x - std::rint(c.x);
        const auto zero_sign = modulo_two(c.x) == 0 ? c.x : -c.x;
        return std::copysign(std::abs(r) > 0.25 ? 1 / value : value, r == 0 ? zero_sign : r);
      },
      [](auto c) {
        const auto r = std::abs(c.x - std::rint(c.x));
        return pi_like(r) * (r > 0.25 ? 0.5 - r : r);
      });
}

template <Routine R>
Screen in_half_turns() {
  return library<R>([](auto, auto value) { return value / pi_like(value); });
}

/// The first argument is the ordinate.
Side atan2pi_side(const Call& c, double level) {
  const bool vertical = c.y == 0 || (std::isinf(c.x) && !std::isinf(c.y));
  const bool horizontal = c.x == 0 || std::isinf(c.y);
  return level == 1 ? side_of(level, 1, horizontal ? 0 : -1)
                    : side_of(level, 0.5, vertical ? 0 : -c.y);
}

constexpr Bound relaxed_in_radians = varying(
    "2^-11 absolute on -pi..pi",
    [](const Call& c) {
      return has_magnitude_in(c.x, 0, std::numbers::pi) ? absolute(0x1p-11) : outside_domain;
    },
    "relaxed_in_radians");
constexpr Bound relaxed_in_half_turns = varying(
    "2^-11 absolute on -1..1",
    [](const Call& c) { return has_magnitude_in(c.x, 0, 1) ? absolute(0x1p-11) : outside_domain; },
    "relaxed_in_half_turns");

}  // namespace

std::vector<Function> trigonometric_functions() {
  using namespace families;
  const Bounds four{.f32 = ulps(4), .f64 = ulps(4), .f16 = ulps(2)};
  const Bounds five{.f32 = ulps(5), .f64 = ulps(5), .f16 = ulps(2)};
  const Bounds six{.f32 = ulps(6), .f64 = ulps(6), .f16 = ulps(2)};
  const Bounds embedded_three{.f16 = ulps(3)};
  const Output sine{.exact = unary<mpfr_sin>,
                    .screen = library<Routine::sin>()
                                  .with_shortcut(tiny_is_itself)
                                  .with_progression(progression::sin)
                                  .with_side(below_one)
                                  .with_estimator(estimators::sin)};
  const Output cosine{.exact = unary<mpfr_cos>,
                      .screen = library<Routine::cos>()
                                    .with_shortcut(tiny_gives_one)
                                    .with_progression(progression::cos)
                                    .with_side(below_one)
                                    .with_estimator(estimators::cos)};
  return {
      {.name = "sin",
       .reporting = {.family = "sin", .is_headline = true},
       .outputs = {sine},
       .bounds = four,
       .relaxed = relaxed_in_radians,
       .prescribed = at_zero,
       .hard = {near_multiples_of_half_pi}},
      {.name = "cos",
       .reporting = {.family = "sin", .is_headline = true},
       .outputs = {cosine},
       .bounds = four,
       .relaxed = relaxed_in_radians,
       .prescribed = at_zero,
       .hard = {near_multiples_of_half_pi}},
      {.name = "sincos",
       .reporting = {.family = "sin"},
       .outputs = {sine, cosine},
       .bounds = four,
       .relaxed = relaxed_in_radians,
       .prescribed = at_zero,
       .hard = {near_multiples_of_half_pi}},
      {.name = "tan",
       .reporting = {.family = "sin", .is_headline = true},
       .outputs = {{.exact = unary<mpfr_tan>,
                    .screen = library<Routine::tan>()
                                  .with_shortcut(tiny_is_itself)
                                  .with_estimator(estimators::tan)}},
       .bounds = {.f32 = ulps(5), .f64 = ulps(5), .f16 = ulps(2.5)},
       .embedded = embedded_three,
       .relaxed = derivable(derivations::tan),
       .prescribed = at_zero,
       .hard = {near_multiples_of_half_pi}},
      {.name = "sinpi",
       .reporting = with_tested_edge_cases("sinpi", {0.0, -0.0, 1, -1, 2, -2, 4, -4}),
       .outputs = {{.exact = unary<mpfr_sinpi>,
                    .screen = sinpi_screen()
                                  .with_side([](const Call& c, double level) {
                                    return side_of(level, 1, is_odd(2 * c.x) ? 0 : -1);
                                  })
                                  .with_estimator(estimators::sinpi)}},
       .bounds = four,
       .relaxed = relaxed_in_half_turns,
       .prescribed = [](const Call& c) { return is_integer(c.x); },
       .hard = {near_quarter_integers}},
      {.name = "cospi",
       .reporting = with_tested_edge_cases("sinpi", {0.0, -0.0, 0.5, -0.5, 1.5, -1.5, 2.5}),
       .outputs = {{.exact = unary<mpfr_cospi>,
                    .screen = cospi_screen()
                                  .with_side([](const Call& c, double level) {
                                    return side_of(level, 1, is_integer(c.x) ? 0 : -1);
                                  })
                                  .with_estimator(estimators::cospi)}},
       .bounds = four,
       .relaxed = relaxed_in_half_turns,
       .prescribed = [](const Call& c) { return at_zero(c) || is_odd(2 * c.x); },
       .hard = {near_quarter_integers}},
      {.name = "tanpi",
       .reporting =
           with_tested_edge_cases("sinpi", {0.0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2, -2, 2.5, 3, -3}),
       .outputs = {{.exact = unary<mpfr_tanpi>,
                    .screen = tanpi_screen()
                                  .with_side([](const Call& c, double level) {
                                    return is_odd(4 * c.x) ? side_of(level, 1, 0) : Side::unknown;
                                  })
                                  .with_estimator(estimators::tanpi)}},
       .bounds = six,
       .embedded = embedded_three,
       .relaxed = derivable(derivations::tanpi),
       .prescribed = [](const Call& c) { return is_integer(c.x) || is_odd(2 * c.x); },
       .hard = {near_quarter_integers}},
      {.name = "asin",
       .reporting = {.family = "asin"},
       .outputs = {{.exact = unary<mpfr_asin>,
                    .screen = library<Routine::asin>()
                                  .with_shortcut(tiny_is_itself)
                                  .with_estimator(estimators::asin)}},
       .bounds = four,
       .embedded = embedded_three,
       .relaxed = ulps(4096),
       .prescribed = at_zero,
       .hard = {near_one}},
      {.name = "acos",
       .reporting = {.family = "asin"},
       .outputs = {{.exact = unary<mpfr_acos>,
                    .screen = library<Routine::acos>().with_estimator(estimators::acos)}},
       .bounds = four,
       .embedded = embedded_three,
       .relaxed = ulps(4096),
       .prescribed = at_one,
       .hard = {near_one}},
      {.name = "atan",
       .reporting = {.family = "atan"},
       .outputs = {{.exact = unary<mpfr_atan>,
                    .screen = library<Routine::atan>()
                                  .with_shortcut(tiny_is_itself)
                                  .with_estimator(estimators::atan)}},
       .bounds = five,
       .embedded = embedded_three,
       .relaxed = ulps(4096),
       .prescribed = at_zero,
       .hard = {near_one}},
      {.name = "atan2",
       .reporting = {.family = "atan"},
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_atan2>,
                    .screen = library<Routine::atan2>().with_estimator(estimators::atan2)}},
       .bounds = six,
       .embedded = embedded_three,
       .relaxed = derivable(derivations::atan2),
       .prescribed = at_either_zero_or_infinity,
       .hard = {extreme_pairs, quotients_at_range_edges}},
      {.name = "asinpi",
       .reporting = with_tested_edge_cases("asin", {0.0, -0.0}),
       .outputs = {{.exact = unary<mpfr_asinpi>,
                    .screen = in_half_turns<Routine::asin>().with_estimator(estimators::asinpi)}},
       .bounds = five,
       .embedded = embedded_three,
       .relaxed = derivable(derivations::asinpi),
       .prescribed = at_zero,
       .hard = {near_one}},
      {.name = "acospi",
       .reporting = with_tested_edge_cases("asin", {1}),
       .outputs = {{.exact = unary<mpfr_acospi>,
                    .screen = in_half_turns<Routine::acos>()
                                  .with_side([](const Call& c, double level) {
                                    return side_of(level, 0.5, -c.x);
                                  })
                                  .with_estimator(estimators::acospi)}},
       .bounds = five,
       .embedded = embedded_three,
       .relaxed = derivable(derivations::acospi),
       .prescribed = at_one,
       .hard = {near_one}},
      {.name = "atanpi",
       .reporting = with_tested_edge_cases("atan", {0.0, -0.0, infinity, -infinity}),
       .outputs = {{.exact = unary<mpfr_atanpi>,
                    .screen = in_half_turns<Routine::atan>()
                                  .with_side([](const Call& c, double level) {
                                    return side_of(level, 0.5, at_infinity(c) ? 0 : -1);
                                  })
                                  .with_estimator(estimators::atanpi)}},
       .bounds = five,
       .embedded = embedded_three,
       .relaxed = derivable(derivations::atanpi),
       .prescribed = at_zero_or_infinity,
       .hard = {near_one}},
      {.name = "atan2pi",
       .reporting = with_tested_edge_cases("atan"),
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_atan2pi>,
                    .screen = in_half_turns<Routine::atan2>()
                                  .with_side(atan2pi_side)
                                  .with_estimator(estimators::atan2pi)}},
       .bounds = six,
       .embedded = embedded_three,
       .relaxed = derivable(derivations::atan2pi),
       .prescribed = at_either_zero_or_infinity,
       .hard = {extreme_pairs, quotients_at_range_edges}},
  };
}

}  // namespace clprec
