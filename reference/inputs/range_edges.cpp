// Inputs at the edges of the range, for any function of several arguments. A bound lets a result
// overflow a few ulps early, so a fault there may show only from the 17th value below the edge to
// the 40th. Each edge is therefore approached in small steps, and then at every scale.
#include "reference/inputs/families.hpp"
#include "reference/inputs/hard_inputs.hpp"
#include "reference/spec/exact.hpp"

namespace clprec::families {
namespace {

/// 0 to `dense`, and then growing by half each time up to `most`.
std::vector<std::int64_t> distances(std::int64_t dense, std::int64_t most) {
  std::vector<std::int64_t> steps;
  for (std::int64_t step = 0; step <= most; step += step < dense ? 1 : step / 2 + 1)
    steps.push_back(step);
  return steps;
}

/// The real arguments to move: all of a scalar function's, or one lane of each vector.
std::vector<std::size_t> moved_arguments(const Function& function) {
  std::vector<std::size_t> places;
  for (std::size_t a = 0; a < function.arguments.size(); a += function.spelling.group()) {
    if (function.arguments[a] == Kind::real) places.push_back(a);
  }
  return places;
}

/// A call with `value` at `place`, `real` for each other real argument and `integer` for the rest.
Arguments call_with(const HardInputs& h, std::size_t place, double value, double real,
                    double integer) {
  Arguments call{};
  for (std::size_t a = 0; a < h.rules.function.arguments.size(); ++a)
    call[a] = a == place ? value : h.rules.function.arguments[a] == Kind::real ? real : integer;
  return call;
}

/// One argument is at an edge itself, or its double or its square is. The others are small, or as
/// large as it is.
void arguments_at_edges(HardInputs& h, std::size_t place) {
  const Format& f = h.format;
  const auto lanes = static_cast<double>(h.rules.function.spelling.group());
  const auto add_calls = [&](double x) {
    const std::array<std::array<double, 2>, 6> others{
        {{1, 1}, {-1, -1}, {0.5, 2}, {2, -2}, {x, 3}, {-x, -3}}};
    for (const auto& [real, integer] : others) h.add(call_with(h, place, x, real, integer));
  };
  for (const std::int64_t step : distances(40, std::int64_t{1} << (f.precision - 1)))
    add_calls(h.step(f.max(), -step) * (step % 5 == 4 ? -1 : 1));
  for (const std::int64_t step : distances(2, 64)) {
    for (const double edge : {f.max() / 2, std::sqrt(f.max()), std::sqrt(f.max() / lanes)})
      add_calls(h.step(edge, 1 - step));
    for (const double edge : {f.min_normal(), std::sqrt(f.min_normal())})
      add_calls(h.step(edge, step - 1));
  }
}

/// The product of two arguments is at an edge. Any third argument brings it back, or is small.
void products_at_edges(HardInputs& h, std::size_t first, std::size_t second) {
  const Format& f = h.format;
  for (int i = 0; i < 128; ++i) {
    const double edge = i % 2 == 0 ? f.max() : f.min_normal();
    const double x = edge > 1 ? h.any(0, f.emax) : h.any(f.emin, -1);
    Arguments call = call_with(h, first, x, i % 4 < 2 ? -edge / 2 : std::min(edge, 0.5), 1);
    call[second] = h.jitter(edge / x, i % 8 < 4 ? 2 : 64);
    h.add(call);
  }
}

/// Moves one argument of `call` until the exact result crosses `edge`, by bisection, and adds the
/// inputs on both sides. Adds nothing if the result stays on one side.
void results_at_edge(HardInputs& h, Arguments call, std::size_t place, double edge) {
  const Format& f = h.format;
  const double sign = std::copysign(1.0, call[place]);
  const auto is_above = [&](Bits magnitude) {
    call[place] = sign * f.decode(magnitude);
    const Position r = exact_truth(h.rules, call)[0];
    return std::abs(r.rounded(h.rules.format, Rounding::toward_zero).value()) >= edge;
  };
  Bits low = 1;
  Bits high = f.infinity_bits() - 1;
  const bool starts_above = is_above(low);
  if (starts_above == is_above(high)) return;
  while (high - low > 1) {
    const Bits middle = low + (high - low) / 2;
    (is_above(middle) == starts_above ? low : high) = middle;
  }
  const std::int64_t inward = starts_above == (edge > 1) ? 1 : -1;
  for (const std::int64_t step : distances(4, 256)) {
    call[place] = sign * f.step(f.decode(low), inward * (step - 2));
    h.add(call);
  }
}

}  // namespace

void several_at_range_edges(HardInputs& h) {
  const Function& function = h.rules.function;
  const Format& f = h.format;
  const std::vector<std::size_t> places = moved_arguments(function);
  for (const std::size_t place : places) {
    arguments_at_edges(h, place);
    for (int i = 0; i < 16; ++i) {
      const double edge = i % 2 == 0 ? h.rules.format.max() : h.rules.format.min_normal();
      const std::array exponents{h.random.between(-1, 3), h.random.between(f.emin, f.emax),
                                 i % 2 == 0 ? f.emax - h.random.between(0, 1) : f.emin};
      const int exponent = exponents.at(i / 2 % 3);
      const double real = h.any(exponent, exponent);
      const double integer = h.random.between(-9, 9) * (i < 12 ? 1 : 13);
      results_at_edge(h, call_with(h, place, i < 12 ? 1 : -1, real, integer), place, edge);
    }
  }
  if (places.size() > 1) products_at_edges(h, places[0], places[1]);
}

}  // namespace clprec::families
