// The types in which code can compute, as `advise`, `kernel` and `analyze` try and recommend them.
#pragma once

#include "host/model/status.hpp"
#include "reference/numbers/format.hpp"

namespace clprec {

/// The cheapest comes first.
enum class TypeChoice : std::uint8_t {
  f16,
  f32,
  /// Float, with some variables in double; or half, with some in float.
  mixed,
  /// For sums of floats.
  compensated_float,
  double_accumulator,
  f64,
  /// As a recommendation: no type meets the tolerance.
  none,
};

constexpr std::string_view name_of(TypeChoice choice) {
  return name_in(std::array{"half", "float", "mixed", "compensated-float", "double-accumulator",
                            "double", "none"},
                 choice);
}

constexpr TypeChoice choice_of(const Format& format) {
  return format.type == Type::f16   ? TypeChoice::f16
         : format.type == Type::f32 ? TypeChoice::f32
                                    : TypeChoice::f64;
}

}  // namespace clprec
