// What CUDA promises of its operators, math functions and intrinsics, and how it spells them. The
// figures are those of the programming guide's appendix on mathematical functions, and the special
// values those of the Math API. Where both are silent, C's rules apply.
#include <deque>

#include "reference/standards/opencl/groups.hpp"

namespace clprec {
namespace {

constexpr Bound observed(Bound bound) {
  bound.is_observed = true;
  return bound;
}

/// The guide counts ulps from the correctly rounded result, which is itself up to half an ulp from
/// the exact one.
constexpr double from_exact(double figure) { return figure + 0.5; }
constexpr Bound figure(double count) { return observed(ulps(from_exact(count))); }
constexpr Bounds figures(double of_float, double of_double) {
  return {.f32 = figure(of_float), .f64 = figure(of_double)};
}

constexpr portable::Pieces lgamma_pieces(double least, double most, double count) {
  return {1, 0, least, most, only_measured, within_ulps(from_exact(count)), 0};
}
constexpr portable::Pieces lgamma_float = lgamma_pieces(-10.001, -2.264, 6);
constexpr portable::Pieces lgamma_double = lgamma_pieces(-23.0001, -2.2637, 4);

constexpr portable::Pieces bessel_pieces(double count, double error) {
  constexpr double below_8 = 8 - 0x1p-50;
  return {1, 1, 0, below_8, within_ulps(from_exact(count)), within_absolute(error), 0};
}
constexpr portable::Pieces bessel_float = bessel_pieces(9, 2.2e-6);
constexpr portable::Pieces bessel_double = bessel_pieces(7, 5e-12);

struct CudaRow {
  std::string_view name;
  /// For float and double.
  Bounds bounds;
  /// The function of <cuda_fp16.h>, if there is one. The guide gives each no error beyond rounding.
  std::string_view in_half{};
};

[[gnu::cold]] std::vector<CudaRow> cuda_table() {
  constexpr Bounds rounded = always(correctly_rounded);
  constexpr Bounds no_error = always(exact);
  constexpr Bounds log_gamma{
      observed(piecewise("6.5 ulp outside -10.001..-2.264", lgamma_float)),
      observed(piecewise("4.5 ulp outside -23.0001..-2.2637", lgamma_double))};
  constexpr Bounds bessel{
      observed(piecewise("9.5 ulp on -8..8, else 2.2e-6 absolute", bessel_float)),
      observed(piecewise("7.5 ulp on -8..8, else 5e-12 absolute", bessel_double))};
  return {
      {"add", rounded, "__hadd"},
      {"sub", rounded, "__hsub"},
      {"mul", rounded, "__hmul"},
      {"div", rounded, "__hdiv"},
      {"recip", rounded, "hrcp"},
      {"fma", rounded, "__hfma"},
      {"sqrt", rounded, "hsqrt"},
      {"rsqrt", figures(2, 1), "hrsqrt"},
      {"cbrt", figures(1, 1)},
      {"hypot", figures(3, 2)},
      {"fdim", rounded},
      {"ldexp", rounded},
      {"exp", figures(2, 1), "hexp"},
      {"exp2", figures(2, 1), "hexp2"},
      {"exp10", figures(2, 1), "hexp10"},
      {"expm1", figures(1, 1)},
      {"log", figures(1, 1), "hlog"},
      {"log2", figures(1, 1), "hlog2"},
      {"log10", figures(2, 1), "hlog10"},
      {"log1p", figures(1, 1)},
      {"pow", figures(4, 2)},
      {"sinh", figures(3, 2)},
      {"cosh", figures(2, 1)},
      {"tanh", figures(2, 1), "htanh"},
      {"asinh", figures(3, 3)},
      {"acosh", figures(4, 3)},
      {"atanh", figures(3, 2)},
      {"sin", figures(2, 2), "hsin"},
      {"cos", figures(2, 2), "hcos"},
      {"sincos", figures(2, 2)},
      {"tan", figures(4, 2)},
      {"sinpi", figures(1, 2)},
      {"cospi", figures(1, 2)},
      {"asin", figures(2, 2)},
      {"acos", figures(2, 2)},
      {"atan", figures(2, 2)},
      {"atan2", figures(3, 2)},
      {"erf", figures(2, 2)},
      {"erfc", figures(4, 5)},
      {"tgamma", figures(5, 10)},
      {"lgamma", log_gamma},
      {"ceil", rounded, "hceil"},
      {"floor", rounded, "hfloor"},
      {"trunc", rounded, "htrunc"},
      {"round", rounded},
      {"rint", rounded, "hrint"},
      {"modf", no_error},
      {"fmod", no_error},
      {"remainder", no_error},
      {"remquo", no_error},
      {"fabs", no_error, "__habs"},
      {"copysign", no_error},
      {"fmax", no_error, "__hmax"},
      {"fmin", no_error, "__hmin"},
      {"nextafter", no_error},
      {"frexp", no_error},
      {"logb", no_error},
      {"ilogb", no_error},
      {"j0", bessel},
      {"j1", bessel},
      {"y0", bessel},
      {"y1", bessel},
      {"erfinv", figures(2, 5)},
      {"erfcinv", figures(4, 6)},
      {"erfcx", figures(4, 4)},
      {"normcdf", figures(5, 5)},
  };
}

constexpr portable::Pieces fast_exp_pieces(double slope) {
  return {0, 0, 0, 0, within_ulps(from_exact(2)), not_judged, slope};
}
constexpr portable::Pieces fast_log_pieces(double error, double count) {
  return {1, 0, 0.5, 2, within_absolute(error), within_ulps(from_exact(count)), 0};
}
constexpr portable::Pieces fast_sine_pieces(double error) {
  return {1, 1, 0, std::numbers::pi, within_absolute(error), only_measured, 0};
}

// 2^-21.41 and 2^-21.19, rounded up.
constexpr double fast_sine_error = 3.5888e-7;
constexpr double fast_cosine_error = 4.1800e-7;

constexpr portable::Pieces fast_quotient{
    2, 1, 0x1p-126, 0x1p126, within_ulps(from_exact(2)), not_judged, 0};
constexpr portable::Pieces fast_exp = fast_exp_pieces(1.173);
constexpr portable::Pieces fast_exp10 = fast_exp_pieces(2.97);
constexpr portable::Pieces fast_log = fast_log_pieces(fast_sine_error, 3);
constexpr portable::Pieces fast_log2 = fast_log_pieces(0x1p-22, 2);
constexpr portable::Pieces fast_log10 = fast_log_pieces(0x1p-24, 3);
constexpr portable::Pieces fast_sin = fast_sine_pieces(fast_sine_error);
constexpr portable::Pieces fast_cos = fast_sine_pieces(fast_cosine_error);

/// A faster form of a float function, which a build option puts in that function's place.
struct FastRow {
  std::string_view accurate_form;
  /// Empty if only the option gives this form.
  std::string_view intrinsic;
  Bound bound;
  bool MathOptions::* option = &MathOptions::uses_intrinsics;
};

/// The guide derives __tanf and __powf from other intrinsics, and gives them no figure.
constexpr auto fast_table = std::to_array<FastRow>({
    {"div", "__fdividef", piecewise("2.5 ulp for |y| on 2^-126..2^126", fast_quotient),
     &MathOptions::approximates_division},
    {"recip", "", figure(1), &MathOptions::approximates_division},
    {"sqrt", "", figure(1), &MathOptions::approximates_sqrt},
    {"exp", "__expf", piecewise("2.5 + floor(|1.173x|) ulp", fast_exp)},
    {"exp10", "__exp10f", piecewise("2.5 + floor(|2.97x|) ulp", fast_exp10)},
    {"log", "__logf", piecewise("2^-21.41 absolute on 0.5..2, else 3.5 ulp", fast_log)},
    {"log2", "__log2f", piecewise("2^-22 absolute on 0.5..2, else 2.5 ulp", fast_log2)},
    {"log10", "__log10f", piecewise("2^-24 absolute on 0.5..2, else 3.5 ulp", fast_log10)},
    {"pow", "__powf", unbounded},
    // A relative error of 2^-11 is up to this many ulps.
    {"tanh", "__tanhf", ulps(0x1p13)},
    {"sin", "__sinf", piecewise("2^-21.41 absolute on -pi..pi", fast_sin)},
    {"cos", "__cosf", piecewise("2^-21.19 absolute on -pi..pi", fast_cos)},
    {"sincos", "__sincosf", piecewise("2^-21.19 absolute on -pi..pi", fast_cos)},
    {"tan", "__tanf", unbounded},
});

/// __tanhf and htanh came with this version.
constexpr int cuda_12_8 = 12080;

Function cuda_function(const CudaRow& row, const std::vector<Function>& of_c) {
  Function function = copy_of(of_c, row.name);
  function.standard = Standard::cuda;
  function.reporting.section = "";
  function.spelling.widths = {1};
  function.bounds = row.bounds;
  if (function.prescribed == nullptr) function.prescribed = mathematics_of(row.name).prescribed;
  function.spelling.names.at(static_cast<std::size_t>(Type::f16)) = row.in_half;
  // In half, a quotient or a root is computed by approximate instructions too.
  const bool is_approximate =
      row.bounds.f32.is_observed || row.name == "div" || row.name == "recip" || row.name == "sqrt";
  function.bounds.f16 = row.in_half.empty() ? Bound{}
                        : is_approximate    ? observed(correctly_rounded)
                                            : row.bounds.f32;
  return function;
}

/// x * y + z, which the compiler fuses unless --fmad=false forbids it.
Function multiply_then_add() {
  Function function = copy_of(contractions(), "mul_add");
  function.standard = Standard::cuda;
  function.reporting = {.family = "fma", .section = ""};
  function.spelling = {.expression = function.spelling.expression, .widths = {1}};
  function.bounds = {.f32 = fused_or_twice_rounded, .f64 = fused_or_twice_rounded};
  return function;
}

/// Only some versions of the Math API list special values of an intrinsic, so a wrong one is
/// disputed. Most intrinsics flush subnormals.
Function fast_form(Function function, const FastRow& row) {
  function.bounds = {.f32 = row.bound.form == Bound::Form::none ? row.bound : observed(row.bound)};
  function.prescribed = nullptr;
  function.may_always_flush = !row.intrinsic.empty();
  return function;
}

Function intrinsic(Function function, const FastRow& row) {
  function.name = row.intrinsic;
  function.accurate_form = row.accurate_form;
  function.spelling.expression.clear();
  function.spelling.set_names(function.name, "");
  function.spelling.since.fill(std::ranges::max(function.spelling.since));
  function.is_operator = false;
  function.reporting.is_headline = false;
  return function;
}

}  // namespace

std::vector<Function> cuda_functions() {
  const std::vector<Function> of_c = c_functions();
  std::vector<Function> all;
  for (const CudaRow& row : cuda_table()) all.push_back(cuda_function(row, of_c));
  const auto named = [&all](std::string_view name) -> Function& { return entry_named(all, name); };
  // The Math API lists these at zero alone.
  for (const char* name : {"sinpi", "cospi"}) named(name).prescribed = at_zero;
  named("j0").prescribed = at_infinity;  // It does not list that j0(0) is 1.
  named("copysign").signs_nan = false;   // The device's screen takes all NaNs as alike.
  named("nextafter").outputs[0].alternative = [](const Call& c, double got, double wanted) {
    return c.y == 0 ? std::nullopt : from_zero(c, got, wanted);
  };
  named("tanh").spelling.since.at(static_cast<std::size_t>(Type::f16)) = cuda_12_8;
  all.push_back(multiply_then_add());
  for (const FastRow& row : fast_table) {
    static std::deque<Function> fast_forms;
    const Function& fast = fast_forms.emplace_back(fast_form(named(row.accurate_form), row));
    named(row.accurate_form).stand_in = {row.option, &fast};
    if (!row.intrinsic.empty()) all.push_back(intrinsic(fast, row));
  }
  return all;
}

}  // namespace clprec
