#include "reference/judge/rules.hpp"

namespace clprec {
namespace {

/// Both options permit flushing in float and double. Neither names half.
Traits in_mode(Traits traits, const Format& format) {
  const bool may_flush = traits.mode == Mode::ftz || traits.mode == Mode::relaxed;
  if (may_flush && format.type != Type::f16) traits.subnormals = false;
  return traits;
}

bool rounds_on_request(const Function& function, const Format& format, const Traits& traits) {
  return traits.mode == Mode::rounded_divide_sqrt && format.type == Type::f32 &&
         function.rounded_on_request;
}

Bound bound_of(const Function& function, const Format& format, const Traits& traits) {
  if (rounds_on_request(function, format, traits)) return {Bound::Form::correctly_rounded};
  if (traits.mode != Mode::relaxed) return function.bound(format.type, traits.embedded);
  return format.type == Type::f32 && traits.has_relaxed_bounds ? function.relaxed
                                                               : Bound{Bound::Form::none};
}

}  // namespace

Rules::Rules(const Function& judged, const Format& type, const Traits& device)
    : function(judged),
      format(type),
      traits(in_mode(device, type)),
      relaxed(traits.mode == Mode::relaxed),
      bound(bound_of(judged, type, traits)),
      flushes(!traits.subnormals || judged.may_always_flush),
      rounding(judged.follows_rounding_mode || rounds_on_request(judged, type, traits)
                   ? traits.rounding
                   : Rounding::nearest_even),
      finite_only(relaxed || (judged.is_operator() && !traits.inf_nan)) {}

}  // namespace clprec
