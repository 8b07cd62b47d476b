// The families of conversions.
#include "reference/inputs/families.hpp"
#include "reference/inputs/hard_inputs.hpp"

namespace clprec::families {
namespace {

/// Halfway from a value of `format` to the next larger magnitude, or to where that would be.
double midpoint_after(const Format& format, double value) {
  const int exponent = value == 0 ? format.emin : std::max(std::ilogb(value), format.emin);
  return value + std::copysign(pow2(exponent - format.precision), value);
}

double any_result(HardInputs& h, int exponent) {
  const double sign = h.random.sign();
  return sign * h.rules.format.decode(h.random.magnitude(h.rules.format, exponent));
}

}  // namespace

void near_integer_limits(HardInputs& h) {
  for (const double sign : {1.0, -1.0}) {
    for (int halves = 1; halves <= 20; ++halves) h.add_around(sign * halves / 2, 1);
    for (const int bits : {7, 8, 15, 16, 31, 32, 63, 64}) {
      for (int halves = -4; halves <= 4; ++halves)
        h.add_around(sign * pow2(bits) + halves / 2.0, 2);
    }
  }
  for (int e = 2; e <= std::min(64, h.format.emax); ++e) {
    for (int i = 0; i < 2; ++i) {
      const double whole = std::trunc(h.any(e, e));
      for (const double part : {0.0, 0.5, 1.5}) h.add_around(whole + part, 1);
    }
  }
}

void near_midpoints(HardInputs& h) {
  const Format& f = h.rules.format;
  if (f.precision >= h.format.precision) return;
  const auto add_beside = [&](double value) {
    const double midpoint = midpoint_after(f, value);
    h.add_around(value, 1);
    h.add_around(midpoint, 1);
    // Rounding through a format between the two loses a bit such as this.
    const double nudge =
        scaled(midpoint, -h.random.between(f.precision + 2, h.format.precision - 1));
    for (const double side : {1.0, -1.0}) h.add(midpoint + side * nudge);
  };
  for (const double edge :
       {0.0, f.min_subnormal(), f.step(f.min_normal(), -1), f.step(1, -1), 1.0, f.max()}) {
    add_beside(edge);
    add_beside(-edge);
  }
  for (int i = 0; i < 512; ++i)
    add_beside(any_result(h, h.random.between(f.least_ulp_exponent(), f.emax)));
  // A NaN whose payload the result has no room for.
  for (const Bits sign : {Bits{0}, h.format.sign_bit()})
    h.inputs.push_back({sign | h.format.infinity_bits() | 1});
}

void integers_near_midpoints(HardInputs& h) {
  const IntegerType& type = integer_type(h.rules.function.arguments[0], h.format);
  const int precision = h.rules.format.precision;
  for (int length = 1; length <= 8 * type.bytes; ++length) {
    const Bits top = Bits{1} << (length - 1);
    const Bits half = length > precision ? top >> precision : 1;
    for (int i = 0; i < 8; ++i) {
      const Bits low = i == 0 ? 0 : i == 1 ? ~Bits{0} : h.random.next();
      const Bits held = (top | (low & (top - 1))) & ~(2 * half - 1);
      for (const Bits centre : {held, held + half}) {
        for (const Bits bits : {centre - 1, centre, centre + 1}) {
          h.inputs.push_back({bits & type.all_bits()});
          if (type.is_signed) h.inputs.push_back({(0 - bits) & type.all_bits()});
        }
      }
    }
  }
}

void products_near_midpoints(HardInputs& h) {
  const Format& f = h.rules.format;
  for (int i = 0; i < 2048; ++i) {
    const double midpoint =
        midpoint_after(f, any_result(h, h.random.between(f.least_ulp_exponent(), f.emax)));
    const double x = h.any(-2, 2);
    h.add(x, midpoint / x);
  }
}

}  // namespace clprec::families
