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

}  // namespace

std::vector<Function> trigonometric_functions() {
  using namespace families;
  const Output sine{.exact = unary<mpfr_sin>,
                    .screen = library<Routine::sin>()
                                  .with_shortcut(tiny_is_itself)
                                  .with_progression(progression::sin)
                                  .as_wave(Screen::Wave::sine)
                                  .with_side(below_one)
                                  .with_estimator(estimators::sin)};
  const Output cosine{.exact = unary<mpfr_cos>,
                      .screen = library<Routine::cos>()
                                    .with_shortcut(tiny_gives_one)
                                    .with_progression(progression::cos)
                                    .as_wave(Screen::Wave::cosine)
                                    .with_side(below_one)
                                    .with_estimator(estimators::cos)};
  return {
      {.name = "sin",
       .reporting = {.family = "sin", .is_headline = true},
       .outputs = {sine},
       .prescribed = at_zero,
       .hard = {near_multiples_of_half_pi}},
      {.name = "cos",
       .reporting = {.family = "sin", .is_headline = true},
       .outputs = {cosine},
       .prescribed = at_zero,
       .hard = {near_multiples_of_half_pi}},
      {.name = "sincos",
       .reporting = {.family = "sin"},
       .outputs = {sine, cosine},
       .prescribed = at_zero,
       .hard = {near_multiples_of_half_pi}},
      {.name = "tan",
       .reporting = {.family = "sin", .is_headline = true},
       .outputs = {{.exact = unary<mpfr_tan>,
                    .screen = library<Routine::tan>()
                                  .with_shortcut(tiny_is_itself)
                                  .with_estimator(estimators::tan)}},
       .prescribed = at_zero,
       .hard = {near_multiples_of_half_pi}},
      {.name = "sinpi",
       .reporting = {.family = "sinpi"},
       .outputs = {{.exact = unary<mpfr_sinpi>,
                    .screen = sinpi_screen()
                                  .with_side([](const Call& c, double level) {
                                    return side_of(level, 1, is_odd(2 * c.x) ? 0 : -1);
                                  })
                                  .with_estimator(estimators::sinpi)}},
       .prescribed = [](const Call& c) { return is_integer(c.x); },
       .hard = {near_quarter_integers}},
      {.name = "cospi",
       .reporting = {.family = "sinpi"},
       .outputs = {{.exact = unary<mpfr_cospi>,
                    .screen = cospi_screen()
                                  .with_side([](const Call& c, double level) {
                                    return side_of(level, 1, is_integer(c.x) ? 0 : -1);
                                  })
                                  .with_estimator(estimators::cospi)}},
       .prescribed = [](const Call& c) { return at_zero(c) || is_odd(2 * c.x); },
       .hard = {near_quarter_integers}},
      {.name = "tanpi",
       .reporting = {.family = "sinpi"},
       .outputs = {{.exact = unary<mpfr_tanpi>,
                    .screen = tanpi_screen()
                                  .with_side([](const Call& c, double level) {
                                    return is_odd(4 * c.x) ? side_of(level, 1, 0) : Side::unknown;
                                  })
                                  .with_estimator(estimators::tanpi)}},
       .prescribed = [](const Call& c) { return is_integer(c.x) || is_odd(2 * c.x); },
       .hard = {near_quarter_integers}},
      {.name = "asin",
       .reporting = {.family = "asin"},
       .outputs = {{.exact = unary<mpfr_asin>,
                    .screen = library<Routine::asin>()
                                  .with_shortcut(tiny_is_itself)
                                  .with_estimator(estimators::asin)}},
       .prescribed = at_zero,
       .hard = {near_one}},
      {.name = "acos",
       .reporting = {.family = "asin"},
       .outputs = {{.exact = unary<mpfr_acos>,
                    .screen = library<Routine::acos>().with_estimator(estimators::acos)}},
       .prescribed = at_one,
       .hard = {near_one}},
      {.name = "atan",
       .reporting = {.family = "atan"},
       .outputs = {{.exact = unary<mpfr_atan>,
                    .screen = library<Routine::atan>()
                                  .with_shortcut(tiny_is_itself)
                                  .with_estimator(estimators::atan)}},
       .prescribed = at_zero,
       .hard = {near_one}},
      {.name = "atan2",
       .reporting = {.family = "atan"},
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_atan2>,
                    .screen = library<Routine::atan2>().with_estimator(estimators::atan2)}},
       .prescribed = at_either_zero_or_infinity,
       .hard = {extreme_pairs, quotients_at_range_edges}},
      {.name = "asinpi",
       .reporting = {.family = "asin"},
       .outputs = {{.exact = unary<mpfr_asinpi>,
                    .screen = in_half_turns<Routine::asin>().with_estimator(estimators::asinpi)}},
       .prescribed = at_zero,
       .hard = {near_one}},
      {.name = "acospi",
       .reporting = {.family = "asin"},
       .outputs = {{.exact = unary<mpfr_acospi>,
                    .screen = in_half_turns<Routine::acos>()
                                  .with_side([](const Call& c, double level) {
                                    return side_of(level, 0.5, -c.x);
                                  })
                                  .with_estimator(estimators::acospi)}},
       .prescribed = at_one,
       .hard = {near_one}},
      {.name = "atanpi",
       .reporting = {.family = "atan"},
       .outputs = {{.exact = unary<mpfr_atanpi>,
                    .screen = in_half_turns<Routine::atan>()
                                  .with_side([](const Call& c, double level) {
                                    return side_of(level, 0.5, at_infinity(c) ? 0 : -1);
                                  })
                                  .with_estimator(estimators::atanpi)}},
       .prescribed = at_zero_or_infinity,
       .hard = {near_one}},
      {.name = "atan2pi",
       .reporting = {.family = "atan"},
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_atan2pi>,
                    .screen = in_half_turns<Routine::atan2>()
                                  .with_side(atan2pi_side)
                                  .with_estimator(estimators::atan2pi)}},
       .prescribed = at_either_zero_or_infinity,
       .hard = {extreme_pairs, quotients_at_range_edges}},
  };
}

}  // namespace clprec
