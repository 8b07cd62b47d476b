// The half_ and native_ functions (OpenCL C 6.15.2). Both take and return float.
#include "reference/catalogue/entries.hpp"
#include "reference/screen/portable_screen.hpp"

namespace clprec {
namespace {

struct Reduced {
  std::string_view plain;
  std::string_view half;
  std::string_view native;
  Predicate half_domain = nullptr;
  Predicate native_domain = nullptr;
};

/// Infinities and NaNs stay in: 7.5.1 keeps the edge cases of the plain function.
bool small_angle(const Call& c) { return !std::isfinite(c.x) || std::abs(c.x) <= 0x1p16; }
bool base_not_negative(const Call& c) { return std::isnan(c.x) || c.x >= 0; }

constexpr auto table = std::to_array<Reduced>({
    {"cos", "half_cos", "native_cos", small_angle},
    {"div", "half_divide", "native_divide"},
    {"exp", "half_exp", "native_exp"},
    {"exp2", "half_exp2", "native_exp2"},
    {"exp10", "half_exp10", "native_exp10"},
    {"log", "half_log", "native_log"},
    {"log2", "half_log2", "native_log2"},
    {"log10", "half_log10", "native_log10"},
    {"powr", "half_powr", "native_powr", base_not_negative, base_not_negative},
    {"recip", "half_recip", "native_recip"},
    {"rsqrt", "half_rsqrt", "native_rsqrt"},
    {"sin", "half_sin", "native_sin", small_angle},
    {"sqrt", "half_sqrt", "native_sqrt"},
    {"tan", "half_tan", "native_tan", small_angle},
});

Function derive(const std::vector<Function>& plain, std::string_view from, std::string_view name,
                Bound bound, Predicate domain) {
  Function function = copy_of(plain, from);
  function.name = name;
  function.spelling = {};
  function.is_operator = false;
  function.bounds = {.f32 = bound};
  function.embedded = {};
  function.domain = domain;
  if (domain != nullptr)
    function.outputs[0].screen.estimator = find_estimator("reduced_" + std::string(from));
  function.follows_rounding_mode = false;
  function.rounded_on_request = false;
  function.may_always_flush = true;
  return function;
}

}  // namespace

std::vector<Function> reduced_functions(const std::vector<Function>& plain) {
  std::vector<Function> functions;
  functions.reserve(2 * table.size());
  for (const Reduced& row : table) {
    functions.push_back(derive(plain, row.plain, row.half, ulps(8192), row.half_domain));
  }
  for (const Reduced& row : table) {
    functions.push_back(derive(plain, row.plain, row.native, unbounded, row.native_domain));
    functions.back().prescribed = nullptr;  // Even their range is implementation-defined.
  }
  return functions;
}

}  // namespace clprec
