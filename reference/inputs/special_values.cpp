// The families that every function gets.
#include <numbers>

#include "reference/inputs/families.hpp"
#include "reference/inputs/harvest.hpp"

namespace clprec::families {
namespace {

std::vector<double> with_both_signs(const std::vector<double>& magnitudes) {
  std::vector<double> values;
  for (const double magnitude : magnitudes) values.insert(values.end(), {magnitude, -magnitude});
  return values;
}

/// The plainest come first, since the first failures become the witnesses.
std::vector<double> special_reals(const Format& f, bool few) {
  std::vector<double> values{0,
                             1,
                             0.5,
                             2,
                             infinity,
                             quiet_nan,
                             f.max(),
                             f.min_normal(),
                             f.min_subnormal(),
                             f.step(f.min_normal(), -1),
                             f.step(1, 1),
                             f.step(1, -1),
                             signalling_nan};
  if (few) return with_both_signs(values);
  const double integers = pow2(f.precision - 1);  // From here on, every value is an integer.
  values.insert(values.end(), {1.5,
                               2.5,
                               3,
                               4,
                               10,
                               100,
                               0.25,
                               f.step(0.5, -1),
                               std::numbers::pi,
                               std::numbers::pi / 2,
                               integers - 0.5,
                               integers,
                               integers + 1,
                               2 * integers - 1,
                               2 * integers,
                               1 / integers,
                               pow2(f.emax),
                               f.step(f.max(), -1),
                               pow2(f.emax / 2 + 1),
                               pow2(f.emin / 2),
                               f.min_normal() / 2,
                               3 * f.min_subnormal(),
                               f.step(f.min_normal(), 1)});
  if (f.emax > 64) values.insert(values.end(), {0x1p31, 0x1p32, 0x1p63, 0x1p64});
  return with_both_signs(values);
}

std::vector<double> special_integers(const Format& f) {
  const double span = f.emax - f.least_ulp_exponent();
  std::vector<double> values = with_both_signs({1,
                                                2,
                                                3,
                                                4,
                                                5,
                                                127,
                                                128,
                                                255,
                                                256,
                                                1.0 * f.precision,
                                                f.emax - 1.0,
                                                1.0 * f.emax,
                                                f.emax + 1.0,
                                                -1.0 * f.least_ulp_exponent(),
                                                1.0 - f.least_ulp_exponent(),
                                                span,
                                                span + 1,
                                                span + 2,
                                                2049,
                                                32768,
                                                65536,
                                                65537,
                                                0x1p24 + 1,
                                                0x1p30,
                                                0x1p31 - 441,
                                                0x1p31 - 2,
                                                0x1p31 - 1});
  values.insert(values.end(), {0, -0x1p31});
  return values;
}

/// An argument to go beside one that is being swept.
double companion(Harvest& h, Kind kind) {
  if (kind == Kind::integer) return h.random.between(-9, 9);
  return h.random.between(0, 1) == 0 ? h.any(-3, 3) : h.any();
}

}  // namespace

void special_values(Harvest& h) {
  const auto& kinds = h.rules.function.arguments;
  std::array<std::vector<double>, max_arguments> axes{{{0}, {0}, {0}}};
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    axes[i] = kinds[i] == Kind::integer ? special_integers(h.format)
                                        : special_reals(h.format, kinds.size() == 3);
  }
  for (const double x : axes[0]) {
    for (const double y : axes[1]) {
      for (const double z : axes[2]) h.add(x, y, z);
    }
  }
}

void every_binade(Harvest& h) {
  const auto& kinds = h.rules.function.arguments;
  for (std::size_t swept = 0; swept < kinds.size(); ++swept) {
    if (kinds[swept] == Kind::integer) continue;
    for (int e = h.format.least_ulp_exponent(); e <= h.format.emax; ++e) {
      const double sign = h.random.sign();
      for (const double value :
           {sign * pow2(e), h.step(pow2(e), -1) * -sign, h.positive(e), -h.positive(e)}) {
        Arguments arguments{};
        for (std::size_t i = 0; i < kinds.size(); ++i) {
          arguments[i] = i == swept ? value : companion(h, kinds[i]);
        }
        h.add(arguments[0], arguments[1], arguments[2]);
      }
    }
  }
}

}  // namespace clprec::families
