#include "reference/spec/rules.hpp"

namespace clprec {
namespace {

bool keeps_subnormals(const Function& function, const Format& format, const Traits& traits,
                      bool claimed) {
  if (function.moves_bits) return true;
  // 6.3.1.1 and API 7: vload_half and vstore_half may flush in the embedded profile alone.
  if (function.spelling.half_in_memory && format.type == Type::f16) return !traits.embedded;
  // The options permit flushing in float and double. None names half.
  return claimed && !(traits.options.flushes && format.type != Type::f16);
}

Traits in_mode(const Function& function, const Format& type, Traits traits) {
  traits.options.add(text_of(traits.mode).options);
  traits.operand_subnormals =
      keeps_subnormals(function, function.operand_format(type), traits,
                       traits.operand_subnormals.value_or(traits.subnormals));
  traits.subnormals =
      keeps_subnormals(function, function.result_format(type), traits, traits.subnormals);
  return traits;
}

bool rounds_on_request(const Function& function, const Format& type, const Traits& traits) {
  return traits.options.rounds_divide_sqrt && type.type == Type::f32 && function.rounded_on_request;
}

Bound bound_of(const Function& function, const Format& type, const Traits& traits) {
  constexpr Bound none{Bound::Form::none};
  const MathOptions& options = traits.options;
  if ((options.is_unsafe || options.assumes_finite) && type.type != Type::f32) return none;
  if (options.is_unsafe && !traits.has_relaxed_bounds) return none;
  if (options.is_unsafe && function.relaxed.form != Bound::Form::absent) return function.relaxed;
  if (rounds_on_request(function, type, traits)) return {Bound::Form::correctly_rounded};
  // A contraction may become a mad, which has a bound only in full-profile float. The
  // specification does not say whether this option or FP_CONTRACT OFF prevails.
  if (options.enables_mad && !options.is_unsafe && function.contraction != Contraction::none &&
      (function.contraction == Contraction::off || type.type != Type::f32 || traits.embedded)) {
    return none;
  }
  return function.bound(type.type, traits.embedded);
}

Rounding rounding_of(const Function& function, const Format& type, const Traits& traits) {
  const bool follows = function.follows_rounding_mode || rounds_on_request(function, type, traits);
  return function.rounding.value_or(follows ? traits.rounding : Rounding::nearest_even);
}

}  // namespace

Rules::Rules(const Function& judged, const Format& case_type, const Traits& device)
    : function(judged),
      type(case_type),
      operand(judged.operand_format(type)),
      format(judged.result_format(type)),
      traits(in_mode(judged, type, device)),
      relaxed(traits.options.is_unsafe || traits.options.assumes_finite),
      bound(bound_of(judged, type, traits)),
      flushes_results(!traits.subnormals || judged.may_always_flush),
      least_kept_operand(traits.operand_subnormals == false || judged.may_always_flush
                             ? std::max(operand.min_normal(), judged.flushes_below)
                             : 0),
      rounding(rounding_of(judged, type, traits)),
      finite_only(relaxed || (judged.is_operator && !traits.inf_nan)) {}

}  // namespace clprec
