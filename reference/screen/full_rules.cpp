#include "reference/screen/full_rules.hpp"

namespace clprec {
namespace {

static_assert(portable::TO_ZERO == static_cast<int>(Rounding::toward_zero) &&
              portable::UPWARD == static_cast<int>(Rounding::upward) &&
              portable::DOWNWARD == static_cast<int>(Rounding::downward));

portable::Allowance allowance_of(const Rules& rules) {
  const Bound& bound = rules.bound;
  const int form = bound.allows_one_value()              ? portable::BOUND_ONE_VALUE
                   : bound.form == Bound::Form::none     ? portable::BOUND_NONE
                   : bound.form == Bound::Form::absolute ? portable::BOUND_ABSOLUTE
                                                         : portable::BOUND_ULPS;
  return {form, rules.tolerance(), bound.absolute};
}

}  // namespace

NamedExpectation expectation_of(const Rules& rules) {
  const Function& function = rules.function;
  if (!function.expectation.name.empty()) return function.expectation;
  const bool is_estimated = std::all_of(function.outputs.begin(), function.outputs.end(),
                                        [](const Output& o) { return o.screen.has_estimator(); });
  if (!is_estimated) return {};
  return {rules.bound.pieces != nullptr ? "in_pieces" : "estimated"};
}

portable::FullRules full_rules_of(const Rules& rules) {
  const Function& function = rules.function;
  const auto [first, second, third] = expectation_of(rules).parameters;
  const bool has_alternative =
      std::any_of(function.outputs.begin(), function.outputs.end(),
                  [](const Output& output) { return output.alternative != nullptr; });
  return {.common = ruleset_of(rules),
          .signature = signature_of(rules),
          .operand = layout_of(rules.operand),
          .bound = allowance_of(rules),
          .pieces = rules.bound.pieces != nullptr ? *rules.bound.pieces : portable::Pieces{},
          .gross_error = rules.gross_error(),
          .parameters = {first, second, third},
          .rounding = static_cast<int>(rules.rounding),
          .relaxed = rules.relaxed,
          .finite_only = rules.finite_only,
          .embedded = rules.traits.embedded,
          .has_infinities = rules.traits.inf_nan,
          .keeps_subnormals = rules.traits.subnormals,
          .keeps_subnormal_operands = rules.traits.operand_subnormals != false,
          .is_before_2_2 = rules.traits.opencl < 220,
          .is_spirv = rules.traits.mode == Mode::spirv,
          .has_prescribed_values = function.prescribed != nullptr,
          .has_unsigned_zero = function.has_unsigned_zero,
          .has_excuses = has_alternative || function.waives != nullptr,
          .may_dispute = function.dispute != nullptr || function.other_reading != nullptr ||
                         rules.may_compute_in_float()};
}

}  // namespace clprec
