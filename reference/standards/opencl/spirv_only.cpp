// The calls that SPIR-V can make, and OpenCL C cannot: two remainders, and single operations with
// an FPFastMathMode. relational.cpp has the unordered comparisons.
#include <fmt/format.h>

#include "reference/standards/opencl/groups.hpp"

namespace clprec {
namespace {

bool may_be_flushed(const Call& c, double value) {
  return !c.traits.subnormals && c.format.is_subnormal(value);
}

/// The result is undefined for a divisor of 0, and nothing is said of infinities and NaNs.
bool has_remainder(const Call& c) {
  return std::isfinite(c.x) && std::isfinite(c.y) && c.y != 0 && !may_be_flushed(c, c.y);
}

/// Only a remainder other than zero has a stated sign.
std::optional<Finding> any_zero_remainder(const Call& c, double got, double /*wanted*/) {
  return allowed_if(got == 0 && std::fmod(c.x, c.y) == 0);
}

/// Whether x - y * trunc(x / y) could give this, with a quotient that errs by 3 ulp and two more
/// roundings. The quotient may cross a whole number, which moves the result by y.
bool is_rounded_remainder(const Call& c, double got, bool has_sign_of_divisor) {
  const double x = std::abs(c.x);
  const double y = std::abs(c.y);
  const Format& format = c.format;
  // The quotient truncates to 0, so nothing but the sum with y can round.
  if (x < y / 2 && y >= format.min_normal()) {
    const bool adds_y = has_sign_of_divisor && x != 0 && std::signbit(c.x) != std::signbit(c.y);
    return adds_y && std::abs(got - (c.x + c.y)) <= y * pow2(4 - format.precision);
  }
  // The reciprocal, the quotient or the product may leave the range.
  if (std::max(x, x / y) > format.max() / 2 || y < format.min_normal() ||
      1 / y < format.min_normal())
    return true;
  const double error = std::max(x, y) * pow2(4 - format.precision) + format.min_normal();
  return std::abs(got) <= y + error && std::abs(std::remainder(got - c.x, y)) <= error;
}

/// No table gives these two an accuracy. So only a wrong sign is certain, or a value that no
/// rounding explains.
template <bool HasSignOfDivisor>
Dispute remainder_dispute(const Call& c, const Results& got) {
  const bool has_wrong_sign =
      std::abs(got[0]) > 0 && std::signbit(got[0]) != std::signbit(HasSignOfDivisor ? c.y : c.x);
  return has_wrong_sign || !is_rounded_remainder(c, got[0], HasSignOfDivisor)
             ? Dispute::none
             : Dispute::unlisted_accuracy;
}

int exact_floored_remainder(Big& r, const ExactCall& c) {
  mpfr_fmod(r.get(), c.x, c.y, MPFR_RNDZ);
  if (mpfr_regular_p(r.get()) == 0 || std::signbit(c.plain.x) == std::signbit(c.plain.y)) return 0;
  return mpfr_add(r.get(), r.get(), c.y, MPFR_RNDZ);
}

Screen floored_remainder_screen() {
  return ieee([](auto c) -> decltype(c.x) {
    const auto rest = std::fmod(c.x, c.y);
    const bool is_floored = !(std::abs(rest) > 0) || std::signbit(c.x) == std::signbit(c.y);
    return is_floored ? rest : sticky_sum(c, rest, c.y);
  });
}

void add_remainders(const std::vector<Function>& plain, std::vector<Function>& functions) {
  Function function = only_in_spirv(copy_of(plain, "fmod"), "op_frem", "OpFRem");
  function.reporting.family = "op_frem";
  function.prescribed = nullptr;
  function.domain = has_remainder;
  function.dispute = remainder_dispute<false>;
  function.outputs[0].alternative = any_zero_remainder;
  functions.push_back(function);
  function.name = "op_fmod";
  function.spelling.spirv.instruction = "OpFMod";
  function.dispute = remainder_dispute<true>;
  function.outputs[0].exact = exact_floored_remainder;
  function.outputs[0].screen = floored_remainder_screen();
  function.bounds = always(correctly_rounded);
  function.follows_rounding_mode = true;
  functions.push_back(function);
}

/// Where NotNaN holds. A flushed operand could turn the result into a NaN.
template <class Operation>
bool involves_no_nan(const Call& c) {
  return !std::isnan(Operation{}(c.x, c.y)) && !may_be_flushed(c, c.x) && !may_be_flushed(c, c.y);
}

/// Where NotInf holds, with room for the largest error that a quotient may have.
template <class Operation>
bool involves_no_infinity(const Call& c) {
  const double largest = c.format.max() * (1 - pow2(3 - c.format.precision));
  return !std::isinf(c.x) && !std::isinf(c.y) && !may_be_flushed(c, c.y) &&
         !(std::abs(Operation{}(c.x, c.y)) > largest);
}

template <class Operation>
bool involves_only_numbers(const Call& c) {
  return involves_no_nan<Operation>(c) && involves_no_infinity<Operation>(c);
}

Function with_fast_math(const Function& original, std::string name, std::string_view flags) {
  Function function =
      only_in_spirv(original, std::move(name), std::string(original.spirv_instruction()));
  function.reporting.family = "FPFastMathMode";
  function.spelling.spirv.decorations = {fmt::format("FPFastMathMode {}", flags)};
  function.ignores_zero_sign = flags == "NSZ" || flags == "Fast";
  return function;
}

/// Each flag gives one liberty, and the operation keeps its bound in all else. Fast gives them all,
/// and a lone sum or product has no other form to which it could lead.
template <class Operation>
void add_flags(const Function& original, std::vector<Function>& functions) {
  const auto add = [&](std::string_view suffix, std::string_view flags, Predicate domain) {
    functions.push_back(
        with_fast_math(original, fmt::format("{}_{}", original.name, suffix), flags));
    functions.back().domain = domain;
  };
  add("not_nan", "NotNaN", involves_no_nan<Operation>);
  add("not_inf", "NotInf", involves_no_infinity<Operation>);
  add("nsz", "NSZ", nullptr);
  add("fast", "Fast", involves_only_numbers<Operation>);
}

/// Whether 1/y is exact, or well within the normal range.
bool has_reciprocal(const Call& c) {
  const double size = std::abs(c.y);
  return !std::isfinite(size) || size == 0 ||
         (size >= c.format.min_normal() && size <= 0.5 / c.format.min_normal());
}

/// A reciprocal that errs by n ulp moves the product by under 2n. Its rounding adds up to one
/// more, since the product may lie in the next binade.
Bounds through_reciprocal(Bounds bounds) {
  for (Bound* bound : {&bounds.f16, &bounds.f32, &bounds.f64}) {
    if (bound->form != Bound::Form::absent) *bound = ulps(2 * std::max(bound->ulps, 0.5) + 1);
  }
  return bounds;
}

void add_divisions(const Function& division, std::vector<Function>& functions) {
  add_flags<std::divides<>>(division, functions);
  // Fast allows any algebra, and no table bounds a division under it.
  functions.back().bounds = always(unbounded);
  functions.back().embedded = {};
  functions.back().rounded_on_request = false;
  Function& function =
      functions.emplace_back(with_fast_math(division, "div_allow_recip", "AllowRecip"));
  function.bounds = through_reciprocal(division.bounds);
  function.embedded = through_reciprocal(division.embedded);
  function.domain = has_reciprocal;
  function.rounded_on_request = false;
}

bool is_finite_argument(const Call& c) { return std::isfinite(c.x); }

/// An operation on x that a compiler may fold only under more flags than it has. `Formula` gives
/// its value, which is exact.
template <class Formula>
Function unfoldable(const Function& original, std::string name, std::string_view flags,
                    std::string_view second_operand, Formula formula) {
  Function function = with_fast_math(original, std::move(name), flags);
  function.spelling.spirv.assembly =
      fmt::format("%result = {} %VECTOR %x {}", original.spirv_instruction(), second_operand);
  function.arguments = reals(1);
  function.outputs = {
      {.exact = [](Big& r, const ExactCall& c) { return set(r, Formula{}(c.plain)); },
       .screen = exactly(formula),
       .alternative =
           [](const Call& c, double got, double) {
             return allowed_if(c.traits.embedded && c.format.type == Type::f32 &&
                               Formula{}(c) == 0 && same_value(got, 0.0));
           }}};
  function.hard = {};
  if (flags != "NSZ") function.domain = is_finite_argument;
  return function;
}

}  // namespace

Function only_in_spirv(const Function& original, std::string name, std::string instruction) {
  Function function = lightly_tested(original, std::move(name));
  function.spelling = {.widths = original.spelling.widths,
                       .shares_kernel = true,
                       .spirv = {.instruction = std::move(instruction), .is_only_spelling = true}};
  return function;
}

std::vector<Function> spirv_only_functions(const std::vector<Function>& plain) {
  std::vector<Function> functions;
  add_remainders(plain, functions);
  const Function add = copy_of(plain, "add");
  const Function sub = copy_of(plain, "sub");
  const Function mul = copy_of(plain, "mul");
  add_flags<std::plus<>>(add, functions);
  add_flags<std::minus<>>(sub, functions);
  add_flags<std::multiplies<>>(mul, functions);
  add_divisions(copy_of(plain, "div"), functions);
  constexpr std::string_view finite = "NotNaN|NotInf";
  const auto times_zero = [](auto c) { return c.x * 0; };
  functions.insert(
      functions.end(),
      {unfoldable(add, "add_zero_finite", finite, "%VECTOR_0", [](auto c) { return c.x + 0; }),
       unfoldable(mul, "mul_zero_finite", finite, "%VECTOR_0", times_zero),
       unfoldable(mul, "mul_zero_nsz", "NSZ", "%VECTOR_0", times_zero),
       unfoldable(sub, "sub_self_nsz", "NSZ", "%x",
                  [](auto c) { return std::isfinite(c.x) ? 0 : quiet_nan; })});
  return functions;
}

}  // namespace clprec
