// The rules for one function in one type on one device.
#pragma once

#include "reference/catalogue/function.hpp"
#include "reference/numbers/position.hpp"

namespace clprec {

struct Rules {
  Rules(const Function& judged, const Format& type, const Traits& device);

  const Function& function;
  const Format& format;
  /// The device's, as the mode changes them.
  Traits traits;
  /// Relaxed math waives the edge cases and the sign of zero.
  bool relaxed;
  Bound bound;
  bool flushes;
  Rounding rounding;
  /// Infinities and NaNs are outside the domain: in relaxed math, and for an operator without
  /// CL_FP_INF_NAN.
  bool finite_only;

  /// Whether some finite arguments are outside the domain.
  bool has_domain() const { return function.domain != nullptr || bound.at != nullptr; }

  /// The bound of one call. Absent outside the domain.
  Bound bound_at(const Call& c) const {
    if (function.domain != nullptr && !function.domain(c)) return {};
    if (finite_only && !(std::isfinite(c.x) && std::isfinite(c.y) && std::isfinite(c.z))) return {};
    return bound.at != nullptr ? bound.at(c) : bound;
  }

  Call call(const Arguments& a) const { return {a[0], a[1], a[2], format, traits}; }

  /// The format whose values measure an output. Double holds every int.
  const Format& grid(const Output& output) const {
    return output.kind == Kind::integer ? binary64 : format;
  }

  /// With no bound, an error is gross when about half the significand is wrong: above 64 ulp
  /// in half, 8192 in float (the bound of the half_ functions) and 2^27 in double.
  double gross_error() const { return pow2(format.precision / 2 + 1); }

  /// The error in ulps past which a result is reported. Zero where one value alone is right, or the
  /// bound varies.
  double tolerance() const { return bound.form == Bound::Form::none ? gross_error() : bound.ulps; }

  Arguments decode_arguments(const ArgumentBits& bits) const {
    Arguments values{};
    for (std::size_t i = 0; i < function.arguments.size(); ++i) {
      values[i] = decode(function.arguments[i], format, bits[i]);
    }
    return values;
  }

  Results decode_results(const OutputBits& bits) const {
    Results values{};
    for (std::size_t i = 0; i < function.outputs.size(); ++i) {
      values[i] = decode(function.outputs[i].kind, format, bits[i]);
    }
    return values;
  }
};

/// The exact value of each output, or an enclosure of it.
using Truth = std::array<Position, max_outputs>;

}  // namespace clprec
