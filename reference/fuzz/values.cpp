#include "reference/fuzz/values.hpp"

namespace clprec::fuzz {
namespace {

/// A positive value, with an exponent from `least` to `most`.
double magnitude_between(Random& random, const Format& format, int least, int most) {
  const int exponent = random.between(least, most);
  return format.decode(random.magnitude(format, exponent));
}

double special_magnitude(Random& random, const Format& f) {
  const std::array values{0.0,       0.0, 0.0,     infinity,       infinity,          quiet_nan,
                          quiet_nan, 1.0, f.max(), f.min_normal(), f.min_subnormal(), 0.5};
  return values.at(random.next() % values.size());
}

/// An odd significand of about half the precision, so that a product of two is often a tie; or a
/// value so small that it only breaks such a tie.
double tie_maker(Random& random, const Format& format) {
  if (random.between(0, 2) == 0) {
    const int exponent = std::max(-3 * format.precision, format.least_ulp_exponent());
    return magnitude_between(random, format, exponent, exponent + 2);
  }
  const int bits = format.precision / 2 + random.between(0, 1);
  return 1 + static_cast<double>(random.next() >> (65 - bits) | 1) * pow2(1 - bits);
}

/// A value beside a midpoint of a narrower format, where rounding twice goes wrong, or beside an
/// integer plus a half.
double beside_a_midpoint(Random& random, const Format& format) {
  const Format& narrower = *all_formats.at(random.between(0, static_cast<int>(format.type)));
  const double below = magnitude_between(random, narrower, -2, 4);
  const double middle =
      &narrower == &format ? std::floor(below) + 0.5 : (below + narrower.step(below, 1)) / 2;
  return format.step(middle, random.between(-1, 1));
}

enum class Style : std::uint8_t { ordinary, spread, ties, midpoints, related, special, extreme };
constexpr std::size_t style_count = static_cast<std::size_t>(Style::extreme) + 1;

/// `others` are the literals, and this row's earlier inputs in this lane.
double draw_value(Random& random, const Format& format, Style style,
                  const std::vector<double>& others) {
  const double sign = random.sign();
  const bool is_plain = random.between(0, 3) == 0;
  if (style == Style::spread)
    return sign * magnitude_between(random, format, -format.precision, format.precision + 1);
  if (style == Style::ties) return sign * tie_maker(random, format);
  if (style == Style::midpoints && !is_plain) return sign * beside_a_midpoint(random, format);
  if (style == Style::related && !is_plain && !others.empty()) {
    const double other = format.round(others[random.next() % others.size()]);
    const int steps = random.between(-3, 3) / 3;
    return std::isnan(other) ? other : sign * format.step(other, steps);
  }
  if (style == Style::special && !is_plain) return sign * special_magnitude(random, format);
  if (style == Style::extreme && !is_plain) {
    const std::array edges{format.emax, format.emax / 2, format.emin / 2, format.emin};
    const int edge = edges.at(random.next() % edges.size());
    return sign * magnitude_between(random, format, edge - 2, edge + 1);
  }
  return sign * magnitude_between(random, format, -2, 2);
}

}  // namespace

double draw_literal(Random& random, const Format& format) {
  const double sign = random.between(0, 2) == 0 ? -1 : 1;
  const std::array common{0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 0.5, 3.0, 10.0, 0.1, infinity};
  const std::size_t roll = random.next() % (common.size() + 4);
  if (roll < common.size()) return sign * format.round(common.at(roll));
  if (roll == common.size()) return sign * special_magnitude(random, format);
  if (roll == common.size() + 1) return sign * magnitude_between(random, format, -2, 2);
  // Powers of two: near the precision, or anywhere.
  return sign * pow2(roll == common.size() + 2 ? format.precision + random.between(-2, 0)
                                               : random.between(format.emin, format.emax));
}

void draw_inputs(Random& random, Program& program) {
  std::vector<double> literals;
  for (const Node& node : program.nodes) {
    if (node.op == Op::literal) literals.push_back(node.values[0]);
  }
  const std::vector<int> inputs = program.inputs();
  for (std::size_t row = 0; row < program.rows; ++row) {
    // Each style gets seven rows. The rest also hold special values, since those combine in many
    // ways.
    constexpr std::size_t rows_of_style = 7;
    const Style style = row / rows_of_style < style_count ? static_cast<Style>(row / rows_of_style)
                                                          : Style::special;
    std::array<std::vector<double>, 16> others;
    others.fill(literals);
    for (const int place : inputs) {
      Node& input = program.nodes[place];
      for (int lane = 0; lane < input.type.width; ++lane) {
        input.values.push_back(draw_value(random, *input.type.format, style, others.at(lane)));
        others.at(lane).push_back(input.values.back());
      }
    }
  }
}

}  // namespace clprec::fuzz
