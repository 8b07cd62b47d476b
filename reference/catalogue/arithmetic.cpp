// The operators and the other functions that round one algebraic result.
#include "reference/catalogue/entries.hpp"

namespace clprec {
namespace {

/// API 7: in the embedded profile, float add, sub and mul may give +0 for every zero.
std::optional<Finding> embedded_positive_zero(const Call& c, double got, double exact_result) {
  const bool allowed = c.traits.embedded && c.format.type == Type::f32 && same_value(got, 0.0) &&
                       c.format.round(exact_result, c.traits.rounding) == 0;
  return allowed ? std::optional(Finding::none) : std::nullopt;
}

/// MPFR gives +inf at -0; IEEE 754's rSqrt and 1/sqrt(x) give -inf.
int exact_rsqrt(Big& r, const ExactCall& c) {
  return c.plain.x == 0 ? set(r, 1 / c.plain.x) : unary<mpfr_rec_sqrt>(r, c);
}

/// The specification says nothing of rsqrt(-0), so either infinity will do.
std::optional<Finding> either_infinity(const Call& c, double got, double /*wanted*/) {
  return same_value(c.x, -0.0) && std::isinf(got) ? std::optional(Finding::none) : std::nullopt;
}

/// 6.15.2 has built-ins ignore the rounding mode, but the CTS rounds ldexp in it. Either will do.
std::optional<Finding> scaled_toward_zero(const Call& c, double got, double /*wanted*/) {
  const double product = std::ldexp(c.x, static_cast<int>(std::clamp(c.y, -400.0, 400.0)));
  const bool allowed = c.traits.rounding == Rounding::toward_zero && c.format.narrow() &&
                       same_value(got, c.format.round(product, Rounding::toward_zero));
  return allowed ? std::optional(Finding::none) : std::nullopt;
}

/// x - floor(x), capped at the largest value below 1.
int exact_fract(Big& r, const ExactCall& c) {
  const double x = c.plain.x;
  if (is_zero_or_infinite(x)) return set(r, std::copysign(0.0, x));
  Big floor;
  mpfr_floor(floor.get(), c.x);
  const int ternary = mpfr_sub(r.get(), c.x, floor.get(), MPFR_RNDZ);
  const double cap = 1 - pow2(-c.plain.format.precision);
  return !std::isnan(x) && mpfr_cmp_d(r.get(), cap) >= 0 ? set(r, cap) : ternary;
}

Screen fract_screen() {
  return ieee([](auto c) {
    using Real = decltype(c.x);
    const Real cap = 1 - pow2(-c.format.precision);
    const Real fraction = sticky_sum(c, c.x, -std::floor(c.x));
    if (c.x == 0 || std::isinf(c.x)) return std::copysign(Real{0}, c.x);
    return fraction > cap ? cap : fraction;
  });
}

Bound relaxed_division(const Call& c, bool in_domain) {
  return in_domain ? ulps(c.traits.embedded ? 3 : 2.5) : outside_domain;
}
constexpr Bound relaxed_quotient = varying(
    "2.5 ulp (embedded: 3) on 2^-62..2^62",
    [](const Call& c) {
      return relaxed_division(
          c, has_magnitude_in(c.x, 0x1p-62, 0x1p62) && has_magnitude_in(c.y, 0x1p-62, 0x1p62));
    },
    "relaxed_quotient");
constexpr Bound relaxed_reciprocal = varying(
    "2.5 ulp (embedded: 3) on 2^-126..2^126",
    [](const Call& c) { return relaxed_division(c, has_magnitude_in(c.x, 0x1p-126, 0x1p126)); },
    "relaxed_reciprocal");

}  // namespace

std::vector<Function> arithmetic_functions() {
  using namespace families;
  const Bounds division{.f32 = ulps(2.5), .f64 = correctly_rounded, .f16 = ulps(1)};
  return {
      {.name = "add",
       .reporting = {.family = "add", .section = "6.5.1", .is_headline = true},
       .spelling = {"x + y"},
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_add>,
                    .screen = ieee([](auto c) { return sticky_sum(c, c.x, c.y); }, estimators::add),
                    .alternative =
                        [](const Call& c, double got, double) {
                          return embedded_positive_zero(c, got, c.x + c.y);
                        }}},
       .bounds = always(correctly_rounded),
       .prescribed = only_nan,
       .hard = {sum_ties},
       .in_formulas = {.adds = true, .noun = "addition"},
       .is_operator = true,
       .follows_rounding_mode = true},
      {.name = "sub",
       .reporting = {.family = "add", .section = "6.5.1"},
       .spelling = {"x - y"},
       .arguments = reals(2),
       .outputs =
           {{.exact = binary<mpfr_sub>,
             .screen = ieee([](auto c) { return sticky_sum(c, c.x, -c.y); }, estimators::sub),
             .alternative = [](const Call& c, double got,
                               double) { return embedded_positive_zero(c, got, c.x - c.y); }}},
       .bounds = always(correctly_rounded),
       .prescribed = only_nan,
       .hard = {sum_ties},
       .in_formulas = {.adds = true, .noun = "subtraction"},
       .is_operator = true,
       .follows_rounding_mode = true},
      {.name = "mul",
       .reporting = {.section = "6.5.1", .is_headline = true},
       .spelling = {"x * y"},
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_mul>,
                    .screen = ieee([](auto c) { return c.x * c.y; }, estimators::mul),
                    .alternative =
                        [](const Call& c, double got, double) {
                          return embedded_positive_zero(c, got, c.x * c.y);
                        }}},
       .bounds = always(correctly_rounded),
       .prescribed = only_nan,
       .hard = {product_ties, products_at_range_edges},
       .is_operator = true,
       .follows_rounding_mode = true},
      {.name = "div",
       .reporting = {.family = "div", .section = "6.5.1", .is_headline = true},
       .spelling = {"x / y"},
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_div>,
                    .screen = ieee([](auto c) { return sticky_quotient(c, c.x, c.y); },
                                   estimators::div)}},
       .bounds = division,
       .embedded = {.f32 = ulps(3)},
       .relaxed = relaxed_quotient,
       .prescribed = only_nan,
       .hard = {quotients_near_ties, quotients_at_range_edges},
       .is_operator = true,
       .follows_rounding_mode = true,
       .rounded_on_request = true},
      {.name = "recip",
       .reporting = {.family = "div", .section = "6.5.1"},
       .spelling = {"(SCALAR)1 / x"},
       .outputs = {{.exact =
                        [](Big& r, const ExactCall& c) {
                          return mpfr_ui_div(r.get(), 1, c.x, MPFR_RNDZ);
                        },
                    .screen = ieee([](auto c) { return sticky_quotient(c, decltype(c.x){1}, c.x); },
                                   estimators::recip)}},
       .bounds = division,
       .embedded = {.f32 = ulps(3)},
       .relaxed = relaxed_reciprocal,
       .prescribed = only_nan,
       .hard = {near_one, extreme_binades},
       .is_operator = true,
       .follows_rounding_mode = true,
       .rounded_on_request = true},
      {.name = "fma",
       .reporting = {.family = "fma",
                     .is_headline = true,
                     .cts = {.overlooks = skips_infinite_halves}},
       .arguments = reals(3),
       .outputs = {{.exact = multiply_add().exact,
                    .screen = multiply_add().screen.with_estimator(estimators::fma)}},
       .bounds = always(correctly_rounded),
       .prescribed = only_nan,
       .dispute = without_infinities,
       .hard = {fused_ties, fused_cancellation},
       .in_formulas = {.definition = "x * y + z", .adds = true},
       .follows_rounding_mode = true},
      {.name = "mad",
       .reporting = {.family = "fma", .cts = {CtsCoverage::Sweep::accepts_any}},
       .arguments = reals(3),
       .outputs = {{.exact = multiply_add().exact,
                    .screen = multiply_add().screen.with_estimator(estimators::mad),
                    .alternative = multiply_add().alternative}},
       .bounds = {.f32 = fused_or_twice_rounded, .f64 = unbounded, .f16 = unbounded},
       .embedded = {.f32 = unbounded},
       .hard = {fused_ties, fused_cancellation},
       .in_formulas = {.definition = "x * y + z", .adds = true},
       .accurate_form = "fma",
       .follows_rounding_mode = true},
      {.name = "sqrt",
       .reporting = {.family = "sqrt", .is_headline = true},
       .outputs = {{.exact = unary<mpfr_sqrt>,
                    .screen = ieee(
                        [](auto c) {
                          const auto root = std::sqrt(c.x);
                          if constexpr (std::is_same_v<decltype(c.x), double>) {
                            return sticky(c, root, std::fma(-root, root, c.x));
                          }
                          return root;
                        },
                        estimators::sqrt)}},
       .bounds = {.f32 = ulps(3), .f64 = correctly_rounded, .f16 = ulps(1.5)},
       .embedded = {.f32 = ulps(4)},
       .prescribed = at_zero_or_infinity,
       .hard = {near_one, perfect_powers},
       .rounded_on_request = true},
      {.name = "rsqrt",
       .reporting = {.family = "sqrt"},
       .outputs = {{.exact = exact_rsqrt,
                    .screen =
                        in_double([](auto c) { return 1 / std::sqrt(c.x); }, estimators::rsqrt),
                    .alternative = either_infinity}},
       .bounds = {.f32 = ulps(2), .f64 = ulps(2), .f16 = ulps(1)},
       .embedded = {.f32 = ulps(4)},
       .prescribed = only_nan,
       .hard = {near_one, perfect_powers}},
      {.name = "cbrt",
       .outputs = {{.exact = unary<mpfr_cbrt>,
                    .screen = library<Routine::cbrt>().with_estimator(estimators::cbrt)}},
       .bounds = always(ulps(2)),
       .embedded = {.f32 = ulps(4)},
       .relaxed = derivable(derivations::cbrt),
       .prescribed = at_zero_or_infinity,
       .hard = {near_one, perfect_powers}},
      {.name = "hypot",
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_hypot>,
                    .screen = library<Routine::hypot>().with_estimator(estimators::hypot)}},
       .bounds = {.f32 = ulps(4), .f64 = ulps(4), .f16 = ulps(2)},
       .embedded = {.f16 = ulps(3)},
       .prescribed = at_either_zero_or_infinity,
       .hard = {extreme_pairs}},
      {.name = "fdim",
       .reporting = with_tested_edge_cases("fdim"),
       .arguments = reals(2),
       .outputs = {{.exact = binary<mpfr_dim>,
                    .screen = ieee([](auto c) { return c.x <= c.y ? 0 : sticky_sum(c, c.x, -c.y); },
                                   estimators::fdim)}},
       .bounds = always(correctly_rounded),
       .prescribed = only_nan,
       .dispute = without_infinities,
       .hard = {sum_ties},
       .in_formulas = {.adds = true},
       .follows_rounding_mode = true},
      {.name = "fract",
       .reporting = {.has_listed_edge_cases = true, .cts = {.overlooks = skips_infinite_halves}},
       .outputs = {{.exact = exact_fract,
                    .screen = fract_screen().with_estimator(estimators::fract)},
                   {.exact = unary<mpfr_rint_floor>,
                    .screen = exactly([](auto c) { return std::floor(c.x); }, estimators::floor)}},
       .bounds = always(correctly_rounded),
       .prescribed = only_nan,
       .dispute = without_infinities,
       .hard = {near_quarter_integers},
       .follows_rounding_mode = true},
      {.name = "ldexp",
       .arguments = real_and_integer(),
       .outputs = {{.exact = with_integer<mpfr_mul_2si>,
                    .screen = ieee([](auto c) { return std::ldexp(c.x, static_cast<int>(c.y)); },
                                   estimators::ldexp)
                                  .saturating(),
                    .alternative = scaled_toward_zero}},
       .bounds = always(correctly_rounded),
       .prescribed = only_nan,
       .hard = {scalings_to_range_edges}},
  };
}

}  // namespace clprec
