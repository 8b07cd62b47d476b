// The families that every function gets.
#include <numbers>

#include "reference/inputs/families.hpp"
#include "reference/inputs/hard_inputs.hpp"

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
double companion(HardInputs& h, Kind kind) {
  if (is_integral(kind)) return h.random.between(-9, 9);
  return h.random.between(0, 1) == 0 ? h.any(-3, 3) : h.any();
}

std::vector<double> specials(Kind kind, const Format& f, bool few) {
  if (kind == Kind::integer) return special_integers(f);
  if (!is_integral(kind)) return special_reals(f, few);
  const IntegerType& type = integer_type(kind, f);
  return {0, 1, -1, 2, type.greatest(), type.least(), type.limit() / 2, f.max()};
}

/// Too many lanes for a cross product: each special value in every lane, then in one, then mixed.
void special_lanes(HardInputs& h) {
  const std::size_t count = h.rules.function.arguments.size();
  const std::vector<double> values = special_reals(h.format, true);
  Arguments lanes{};
  for (const double value : values) {
    lanes.fill(value);
    h.add(lanes);
    for (const double others : {0.0, 1.0}) {
      for (std::size_t place = 0; place < count; ++place) {
        lanes.fill(others);
        lanes[place] = value;
        h.add(lanes);
      }
    }
  }
  for (int i = 0; i < 1024; ++i) {
    for (double& lane : lanes) lane = values[h.random.next() % (i % 2 == 0 ? 8 : values.size())];
    h.add(lanes);
  }
}

}  // namespace

void special_values(HardInputs& h) {
  if (h.rules.function.spelling.lanes > 1) return special_lanes(h);
  const auto& kinds = h.rules.function.arguments;
  std::array<std::vector<double>, 3> axes{{{0}, {0}, {0}}};
  for (std::size_t i = 0; i < kinds.size(); ++i)
    axes.at(i) = specials(kinds[i], h.format, kinds.size() == 3);
  for (const double x : axes[0]) {
    for (const double y : axes[1]) {
      for (const double z : axes[2]) h.add(x, y, z);
    }
  }
}

void every_binade(HardInputs& h) {
  const auto& kinds = h.rules.function.arguments;
  for (std::size_t swept = 0; swept < kinds.size(); ++swept) {
    if (is_integral(kinds[swept])) continue;
    // The lanes of a vector take turns.
    const auto stride = static_cast<int>(h.rules.function.spelling.group());
    for (int e = h.format.least_ulp_exponent() + static_cast<int>(swept) % stride;
         e <= h.format.emax; e += stride) {
      const double sign = h.random.sign();
      for (const double value :
           {sign * pow2(e), h.step(pow2(e), -1) * -sign, h.positive(e), -h.positive(e)}) {
        Arguments arguments{};
        for (std::size_t i = 0; i < kinds.size(); ++i) {
          arguments[i] = i == swept ? value : companion(h, kinds[i]);
        }
        h.add(arguments);
      }
    }
  }
}

}  // namespace clprec::families
