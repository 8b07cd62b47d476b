// The vocabulary of catalogue entries, and the groups they come in. Bounds are those of
// OpenCL C 7.4.
#pragma once

#include <numbers>

#include "reference/catalogue/derivations.hpp"
#include "reference/inputs/families.hpp"
#include "reference/screen/builders.hpp"
#include "reference/screen/estimator_ids.hpp"
#include "reference/spec/exact_call.hpp"
#include "reference/spec/function.hpp"

namespace clprec {

constexpr Bound ulps(double count) { return {Bound::Form::ulp, count}; }
inline constexpr Bound unbounded{Bound::Form::none};
inline constexpr Bound correctly_rounded{Bound::Form::correctly_rounded};
inline constexpr Bound exact{Bound::Form::exact};
inline constexpr Bound fused_or_twice_rounded{Bound::Form::fused_or_twice_rounded};
inline constexpr Bound outside_domain{};
inline constexpr double underived_ulps = 8192;
/// For Function::relaxed: the table allows 8192 ulp, or else a formula. No query tells which of the
/// two a device uses.
constexpr Bound derivable(ValueRange (*derivation)(const Call&)) {
  return {.form = Bound::Form::ulp, .ulps = underived_ulps, .derivation = derivation};
}
constexpr Bound absolute(double error) {
  return {.form = Bound::Form::absolute, .absolute = error};
}
constexpr Bound varying(std::string_view text, Bound (*at)(const Call&),
                        std::string_view expectation = "") {
  return {.form = Bound::Form::varying, .at = at, .text = text, .expectation = expectation};
}
constexpr Bounds always(Bound bound) { return {bound, bound, bound}; }
constexpr Bounds only_in(Type type, Bound bound) {
  return {type == Type::f32 ? bound : Bound{}, type == Type::f64 ? bound : Bound{},
          type == Type::f16 ? bound : Bound{}};
}

/// For the domains of relaxed bounds.
inline bool has_magnitude_in(double value, double least, double most) {
  return std::abs(value) >= least && std::abs(value) <= most;
}

/// For everything but the operators and math functions. Such a function is a few operations, and
/// its screen calls no math library, so it needs fewer inputs and fewer audits.
inline constexpr Testing light_testing{.allows_portable_screen = false,
                                       .exhaustive_random_bits = 28,
                                       .audit_stride = 5,
                                       .short_significand_bits = 5};

inline constexpr InFormulas not_in_formulas{.allowed = false};

inline std::vector<int> vector_widths() { return {all_widths.begin() + 1, all_widths.end()}; }

/// For Output::alternative.
inline std::optional<Finding> allowed_if(bool condition) {
  return condition ? std::optional(Finding::none) : std::nullopt;
}

// Written out because the C library's fmax and fmin treat signalling NaNs apart. -0 is below +0.
inline double larger(double x, double y) {
  return std::isnan(x) || x < y || (x == y && std::signbit(x)) ? y : x;
}
inline double smaller(double x, double y) { return -larger(-x, -y); }

inline std::vector<Kind> reals(std::size_t count) { return {count, Kind::real}; }
inline std::vector<Kind> real_and_integer() { return {Kind::real, Kind::integer}; }

inline bool is_zero_or_infinite(double value) { return value == 0 || std::isinf(value); }
inline bool is_odd(double value) { return is_integer(value) && !is_integer(value / 2); }

inline bool has_finite_arguments(const Call& c) {
  return std::all_of(c.all.begin(), c.all.end(), [](double a) { return std::isfinite(a); });
}

// Values of Function::prescribed.
inline bool only_nan(const Call& /*call*/) { return false; }
inline bool at_zero(const Call& c) { return c.x == 0; }
inline bool at_one(const Call& c) { return c.x == 1; }
inline bool at_infinity(const Call& c) { return std::isinf(c.x); }
inline bool at_zero_or_infinity(const Call& c) { return is_zero_or_infinite(c.x); }
inline bool at_either_zero_or_infinity(const Call& c) {
  return is_zero_or_infinite(c.x) || is_zero_or_infinite(c.y);
}

/// For Function::dispute, in the built-ins whose edge cases the CTS skips without CL_FP_INF_NAN.
inline Dispute without_infinities(const Call& c, const Results& got) {
  const auto in_range = [&c](double value) { return std::abs(value) < c.format.max(); };
  const bool is_finite = std::all_of(c.all.begin(), c.all.end(), in_range) && in_range(got[0]);
  return c.traits.inf_nan || is_finite ? Dispute::none : Dispute::no_infinities;
}

/// For Function::dispute, in saturating conversions.
inline Dispute saturated_nan(const Call& c, const Results& /*got*/) {
  return std::isnan(c.x) && c.traits.opencl < 310 ? Dispute::saturated_nan : Dispute::none;
}

/// For Function::other_reading, in the common and geometric functions.
inline OtherReading unbounded_before_2_2(const Call& c) {
  return {c.traits.opencl < 220 ? Dispute::early_version : Dispute::none, unbounded};
}

/// For a function whose edge cases 7.5.1 lists, and the CTS tests: at these arguments, if it has
/// one.
inline Reporting with_tested_edge_cases(std::string_view family,
                                        std::vector<double> arguments = {}) {
  return {.family = family,
          .has_listed_edge_cases = true,
          .cts = {.tests_edge_cases = true, .edge_arguments = std::move(arguments)}};
}

// Values of CtsCoverage::overlooks.
inline bool never_called(const Call& /*call*/, Finding /*rule*/) { return true; }
inline bool skips_infinite_halves(const Call& c, Finding /*rule*/) {
  return c.format.type == Type::f16 && !has_finite_arguments(c);
}

/// For Output::alternative. Of two zeros, the specification's wording returns the first. C99 lets
/// fmax and fmin return either, and max and min are defined in the same words.
inline std::optional<Finding> either_zero(const Call& c, double got, double /*wanted*/) {
  return allowed_if(c.x == 0 && c.y == 0 && (same_value(got, c.x) || same_value(got, c.y)));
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

/// x * y + z, rounded once. Its Output::alternative allows rounding twice.
Output multiply_add();

inline Function copy_of(const std::vector<Function>& functions, std::string_view name) {
  return *std::find_if(functions.begin(), functions.end(),
                       [&](const Function& f) { return f.name == name; });
}

// Each of these runs once. Marking it cold spares the compiler from optimising its long list.
[[gnu::cold]] std::vector<Function> arithmetic_functions();
[[gnu::cold]] std::vector<Function> exponential_functions();
[[gnu::cold]] std::vector<Function> trigonometric_functions();
[[gnu::cold]] std::vector<Function> special_functions();
[[gnu::cold]] std::vector<Function> exact_functions();
[[gnu::cold]] std::vector<Function> common_functions();
[[gnu::cold]] std::vector<Function> geometric_functions();
[[gnu::cold]] std::vector<Function> relational_functions();
[[gnu::cold]] std::vector<Function> contractions();
[[gnu::cold]] std::vector<Function> conversions();
/// The overloads that take a scalar beside vectors, which take their values from the `plain`
/// entries.
[[gnu::cold]] std::vector<Function> scalar_overloads(const std::vector<Function>& plain);
[[gnu::cold]] std::vector<Function> collectives();
/// These two take their values from the `plain` entries too.
[[gnu::cold]] std::vector<Function> variants(const std::vector<Function>& plain);
[[gnu::cold]] std::vector<Function> image_functions(const std::vector<Function>& plain);
/// The half_ and native_ functions, which take their values from the `accurate` entries.
[[gnu::cold]] std::vector<Function> reduced_functions(const std::vector<Function>& accurate);

}  // namespace clprec
