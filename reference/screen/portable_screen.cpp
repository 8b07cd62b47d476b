#include "reference/screen/portable_screen.hpp"

#include "reference/numbers/isa.hpp"
#include "reference/screen/estimate.hpp"
#include "reference/spec/error_bins.hpp"
#include "reference/spec/exact.hpp"

namespace clprec {
namespace {

constexpr bool same(int shared, Finding finding) { return shared == static_cast<int>(finding); }
static_assert(same(portable::FINDING_FLUSHED, Finding::flushed) &&
              same(portable::FINDING_GROSS_ERROR, Finding::gross_error) &&
              same(portable::FINDING_INTEGER, Finding::integer) &&
              same(portable::FINDING_WRONG_NAN, Finding::wrong_nan) &&
              portable::FINDING_COUNT == finding_count && HALF_ULP_EDGE == half_ulp_edge);

/// The result at x, if the function has one argument and one output, of this kind, that holds it
/// exactly.
Bits exact_bits(const Rules& rules, Kind kind, double x) {
  const Function& function = rules.function;
  if (function.arguments.size() != 1 || function.outputs.size() != 1 ||
      function.outputs[0].kind != kind)
    return ~Bits{0};
  const Truth truth = exact_truth(rules, {x});
  return truth[0].low == 0 ? rounded_outputs(rules, truth)[0] : ~Bits{0};
}

}  // namespace

portable::Signature signature_of(const Rules& rules) {
  portable::Signature signature{};
  for (std::size_t a = 0; a < rules.function.arguments.size(); ++a)
    signature.arguments[a] = portable_kind(rules.function.arguments[a], rules.operand);
  for (std::size_t o = 0; o < rules.function.outputs.size(); ++o)
    signature.outputs[o] = portable_kind(rules.function.outputs[o].kind, rules.format);
  return signature;
}

portable::Ruleset ruleset_of(const Rules& rules) {
  const bool has_bound = rules.bound.form != Bound::Form::none;
  const Finding other_value = rules.bound.form == Bound::Form::exact ? Finding::exact
                              : rules.bound.allows_one_value()       ? Finding::rounding
                                                                     : Finding::none;
  const Finding missing_nan =
      has_bound || rules.function.prescribed != nullptr ? Finding::wrong_nan : Finding::gross_error;
  return {layout_of(rules.format),
          rules.tolerance(),
          rules.least_kept_operand,
          static_cast<int>(other_value),
          static_cast<int>(missing_nan),
          has_bound,
          rules.flushes_results,
          rules.traits.embedded,
          rules.function.returns_quiet_nan,
          static_cast<int>(exact_bits(rules, Kind::integer, quiet_nan)),
          (1 << rules.function.quotient_bits) - 1,
          rules.bound.is_observed,
          rules.owes_overflow(),
          {exact_bits(rules, Kind::real, 0.0), exact_bits(rules, Kind::real, -0.0)}};
}

const portable::Estimator& estimator(const Screen& screen) {
#ifdef __x86_64__
  if (active_isa() != Isa::baseline) return portable::avx2()[screen.estimator];
#endif
  return portable::baseline()[screen.estimator];
}

Position enclose_estimate(const Format& format, const portable::Estimate& estimate) {
  if ((estimate.flags & UNKNOWN) != 0) return {};
  if (!portable::is_regular(estimate.hi)) return Position::of_special(format, estimate.hi);
  const portable::Place place = portable::place_of(layout_of(format), estimate);
  if (!place.known) return {};
  Position position{Position::Class::finite, std::signbit(estimate.hi), place.ulp_exponent};
  const auto spanning = [&position](double whole, double low, double high) {
    position.whole = whole;
    position.low = low;
    position.high = high;
    return position;
  };
  constexpr double far = 0x1p800;
  if (place.hi < 1 / far) return spanning(0, Position::least_offset, 2 / far);
  if (place.hi > largest_double / 4) return spanning(far, 0, infinity);

  const double whole = std::rint(place.hi);
  const double offset = (place.hi - whole) + place.lo;
  const bool in_low_word = place.hi == whole && estimate.margin == 0;
  if (estimate.margin == 0 && (estimate.lo == 0 || (in_low_word && std::abs(offset) == 0.5)))
    return spanning(whole, offset, offset);
  // MPFR's own value is cut at 128 bits, and must lie inside.
  const double slack = place.hi * (estimate.margin + 0x1p-120) + std::abs(offset) * 0x1p-51;
  spanning(whole, offset - slack, offset + slack);
  const double top = pow2(format.precision);
  const bool at_top = whole == top && place.ulp_exponent < format.greatest_ulp_exponent();
  const bool at_bottom = whole == top / 2 && place.ulp_exponent > format.least_ulp_exponent();
  const bool above = std::signbit(estimate.lo) == position.negative;
  if (at_top || (in_low_word && !above))
    position.high = std::min(position.high, -Position::least_offset);
  if (at_bottom || (in_low_word && above))
    position.low = std::max(position.low, Position::least_offset);
  return position;
}

bool PortableScreen::applies_to(const Rules& rules) {
  const std::vector<Output>& outputs = rules.function.outputs;
  return rules.function.testing.allows_portable_screen && !rules.function.signs_nan &&
         std::all_of(outputs.begin(), outputs.end(),
                     [](const Output& output) { return output.screen.has_estimator(); }) &&
         !rules.finite_only && rules.bound.form != Bound::Form::varying &&
         !rules.only_ignores_zero_sign() && rules.traits.inf_nan &&
         rules.rounding == Rounding::nearest_even;
}

bool has_curves(const Rules& rules) {
  static_assert(BLOCK == block_size);
  const Function& function = rules.function;
  // Without a `batch`, bench/check_curves has nothing to hold the cubics to.
  return PortableScreen::applies_to(rules) && &rules.operand == &binary32 &&
         &rules.format == &binary32 && function.arguments == std::vector{Kind::real} &&
         function.outputs.size() == 1 && function.outputs[0].kind == Kind::real &&
         function.outputs[0].screen.accuracy != Screen::Accuracy::exact &&
         function.outputs[0].screen.batch != nullptr && !function.returns_quiet_nan;
}

PortableScreen::PortableScreen(const Rules& rules)
    : ruleset_(ruleset_of(rules)), signature_(signature_of(rules)) {
  const Function& function = rules.function;
  for (std::size_t o = 0; o < function.outputs.size(); ++o) {
    const portable::Estimator& both = estimator(function.outputs[o].screen);
    (o == 0 ? first_ : second_) = needs_wide_estimates(rules) ? both.wide : both.narrow;
  }
}

bool encloses(const Rules& rules, std::span<const portable::Estimate> estimates,
              const Truth& exact) {
  for (std::size_t o = 0; o < rules.function.outputs.size(); ++o) {
    const portable::Estimate& estimate = estimates[o];
    const bool right =
        rules.function.outputs[o].kind == Kind::real
            ? encloses(rules.format, enclose_estimate(rules.format, estimate), exact[o])
            : (estimate.flags & (UNKNOWN | NAN_INTEGER)) != 0 ||
                  estimate.hi == exact[o].rounded(binary64, Rounding::nearest_even);
    if (!right) return false;
  }
  return true;
}

bool agrees(int finding, double error, const Verdict& exact) {
  if (finding == UNSETTLED) return true;
  if (!same(finding, exact.finding) || exact.measured() != (error != infinity)) return false;
  return !exact.measured() ||
         (bin_of(error) == bin_of(exact.most_error) &&
          std::abs(error - exact.most_error) <= std::max(0x1p-15, error * 0x1p-31));
}

}  // namespace clprec
