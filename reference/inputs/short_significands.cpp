// A math library branches at round numbers, such as 0.84375 in erf and 2.4375 in atan. Where it has
// < for <=, or its two branches do not meet, it fails at that value or next to it, and random
// inputs never get there.
#include "reference/inputs/families.hpp"
#include "reference/inputs/hard_inputs.hpp"

namespace clprec::families {
namespace {

/// Libraries choose among their polynomials within this many binades of 1. Further out they only
/// test whether a term is negligible, at or near a power of two, and at up to 2^66 in double.
constexpr int branching_binades = 12;
constexpr int tested_binades = 70;
constexpr int bits_further_out = 3;

/// The positive normal values of at most `bits` significant bits, from 2^least to below 2^end.
void add_short_values(const Format& format, int bits, int least, int end,
                      std::vector<double>& values) {
  const int steps = 1 << (std::min(bits, format.precision) - 1);
  for (int e = std::max(least, format.emin); e < std::min(end, format.emax + 1); ++e) {
    for (int step = 0; step < steps; ++step) values.push_back(pow2(e) * (steps + step) / steps);
  }
}

std::vector<double> short_values(const Format& format, int bits) {
  const int fewer = std::min(bits, bits_further_out);
  std::vector<double> values;
  add_short_values(format, bits, -branching_binades, branching_binades, values);
  add_short_values(format, fewer, -tested_binades, -branching_binades, values);
  add_short_values(format, fewer, branching_binades, tested_binades, values);
  return values;
}

/// A call with `value` at `place`. The other arguments are positive and near 1, so that the result
/// is an ordinary number, and they are drawn again while the call is outside the domain.
Arguments call_around(HardInputs& h, std::size_t place, double value) {
  constexpr int most_draws = 16;
  const Function& function = h.rules.function;
  Arguments call{};
  for (int draw = 0; draw < (function.arguments.size() == 1 ? 1 : most_draws); ++draw) {
    for (std::size_t a = 0; a < function.arguments.size(); ++a) {
      call[a] = a == place                            ? value
                : function.arguments[a] == Kind::real ? h.positive(h.random.between(-2, 1))
                                                      : 3;
    }
    if (function.domain == nullptr || function.domain(h.rules.call(call))) break;
  }
  return call;
}

/// Calls `add` with each of the values and its two neighbours, in both signs.
void with_neighbours(const HardInputs& h, const std::vector<double>& values, auto add) {
  for (const double sign : {1, -1}) {
    for (const double value : values) {
      for (const int step : {0, -1, 1}) add(sign * h.format.step(value, step));
    }
  }
}

/// Two arguments may be compared with each other, or through their quotient, as in atan2 and hypot.
void add_short_pairs(HardInputs& h, int bits) {
  std::vector<double> quotients;
  add_short_values(h.format, bits, -4, 4, quotients);
  with_neighbours(h, quotients, [&h](double value) {
    h.add(value, 1);
    h.add(1, value);
  });
  std::vector<double> values;
  add_short_values(h.format, std::min(bits, bits_further_out), -2, 4, values);
  for (const double x : values) {
    for (const double y : values) {
      for (const double sign : {1, -1}) {
        h.add(sign * x, y);
        h.add(sign * x, -y);
      }
    }
  }
}

}  // namespace

void short_significands(HardInputs& h, int bits) {
  const Function& function = h.rules.function;
  const std::size_t count = function.arguments.size() / function.spelling.group();
  // Each further argument takes one bit, which keeps the number of inputs about the same.
  std::vector<double> values = short_values(h.format, bits + 1 - static_cast<int>(count));
  // The exponentials and gamma functions also branch at whole and half numbers, up to 1,075.
  for (int halves = 1 << bits; count == 1 && halves <= 9 << bits; ++halves) {
    const bool is_listed = halves >> std::countr_zero(static_cast<unsigned>(halves)) < 1 << bits;
    if (!is_listed) values.push_back(h.format.round(halves / 2.0));
  }
  for (std::size_t place = 0; place < function.arguments.size();
       place += function.spelling.group()) {
    if (function.arguments[place] == Kind::real)
      with_neighbours(h, values, [&](double value) { h.add(call_around(h, place, value)); });
  }
  if (function.arguments == std::vector{Kind::real, Kind::real}) add_short_pairs(h, bits - 1);
}

}  // namespace clprec::families
