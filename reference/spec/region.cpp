#include "reference/spec/region.hpp"

namespace clprec {
namespace {

/// Empty unless the result is within two binades of the largest value, or so small that its ulp is
/// subnormal. In half that would include 0.01, so there two binades count at both ends.
std::optional<Region> region_of_result(const Format& format, const Position& r) {
  if (r.kind != Position::Class::finite || r.is_zero()) return std::nullopt;
  if (r.ulp_exponent + 2 > format.greatest_ulp_exponent()) return Region::near_overflow;
  const int binades = format.type == Type::f16 ? 2 : format.precision;
  if (r.ulp_exponent < format.least_ulp_exponent() + binades) return Region::near_underflow;
  return std::nullopt;
}

/// An argument is huge or tiny if its square leaves the range. In half that would include values
/// as common as 300 and 0.005, so there it holds only for functions that do square their arguments.
std::optional<Region> region_of_magnitudes(const Rules& rules, double least, double most) {
  const Format& format = rules.operand;
  const bool is_vector = rules.function.spelling.lanes != 0;
  const int root = format.type == Type::f16 && !is_vector ? 1 : 2;
  if (most >= pow2(format.emax / root)) return Region::huge_argument;
  if (least < pow2(format.emin / root)) return Region::tiny_argument;
  return std::nullopt;
}

}  // namespace

Region region_of(const Rules& rules, const Arguments& arguments, const Truth& truth) {
  const Function& function = rules.function;
  bool has_zero = false;
  double least = infinity;
  double most = 0;
  for (std::size_t a = 0; a < function.arguments.size(); ++a) {
    const double size = std::abs(arguments[a]);
    has_zero = has_zero || size == 0;
    if (function.arguments[a] != Kind::real || size == 0) continue;
    if (std::isnan(size)) return Region::nan_argument;
    least = std::min(least, size);
    most = std::max(most, size);
  }
  if (most == infinity) return Region::infinite_argument;
  if (least < rules.operand.min_normal()) return Region::tiny_argument;
  // A vector with some zero lanes is an ordinary vector.
  if (function.spelling.lanes != 0 ? most == 0 : has_zero) return Region::zero_argument;
  const Position& r = truth[0];
  if (r.kind == Position::Class::nan || r.kind == Position::Class::infinite ||
      (function.prescribed != nullptr && function.prescribed(rules.call(arguments))))
    return Region::special_point;
  const auto of_result = function.outputs[0].kind == Kind::real && function.outputs.size() < 3
                             ? region_of_result(rules.format, r)
                             : std::nullopt;
  return of_result.value_or(region_of_magnitudes(rules, least, most).value_or(Region::ordinary));
}

}  // namespace clprec
