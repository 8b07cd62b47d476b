// The families of the common and geometric functions.
#include "reference/inputs/families.hpp"
#include "reference/inputs/hard_inputs.hpp"

namespace clprec::families {
namespace {

constexpr int vectors_per_family = 1024;

/// Every lane within a few binades of 2^exponent.
Arguments lanes_near(HardInputs& h, int exponent) {
  Arguments lanes{};
  for (std::size_t a = 0; a < h.rules.function.arguments.size(); ++a)
    lanes[a] = h.any(exponent - 2, exponent);
  return lanes;
}

/// Two values in order, of like or of any magnitudes.
std::pair<double, double> interval(HardInputs& h, bool alike) {
  const double a = alike ? h.any(-3, 3) : h.any();
  const double b = h.random.between(0, 3) == 0 ? h.jitter(a, 64) : alike ? h.any(-3, 3) : h.any();
  return {std::min(a, b), std::max(a, b)};
}

}  // namespace

void any_bits(HardInputs& h) {
  const Bits all = 2 * h.format.sign_bit() - 1;
  for (int i = 0; i < vectors_per_family; ++i) {
    ArgumentBits& bits = h.inputs.emplace_back();
    for (std::size_t a = 0; a < h.rules.function.arguments.size(); ++a) {
      const int shift = h.random.between(0, 1) == 0 ? h.random.between(0, 1)
                                                    : h.random.between(0, 8 * h.format.bytes - 1);
      const std::array patterns{h.random.next(), h.random.next(), all >> shift, all << shift};
      bits[a] = patterns.at(h.random.between(0, 3)) & all;
    }
  }
}

void near_clamp_limits(HardInputs& h) {
  for (int i = 0; i < vectors_per_family; ++i) {
    const auto [low, high] = interval(h, i % 2 == 0);
    for (const double limit : {low, high}) h.add(h.jitter(limit, 1), low, high);
  }
}

void blends(HardInputs& h) {
  for (int i = 0; i < 4 * vectors_per_family; ++i) {
    const double x = h.any(-4, i % 4 == 0 ? 8 : -1);
    const double y = h.any(-4, i % 4 == 0 ? 8 : -1);
    const std::array weights{h.positive(-1), std::abs(h.any(-h.format.precision, -1)), 0.0, 1.0,
                             x == y ? 0 : x / (x - y)};
    h.add(x, y, weights.at(h.random.between(0, 4)));
  }
}

void between_edges(HardInputs& h) {
  for (int i = 0; i < vectors_per_family; ++i) {
    const auto [low, high] = interval(h, i % 4 != 0);
    for (const double edge : {low, high}) h.add(low, high, h.jitter(edge, 2));
    for (int k = 0; k < 2; ++k) {
      const double share = h.positive(0) - 1;
      h.add(low, high, low * (1 - share) + high * share);
    }
  }
}

void like_lanes(HardInputs& h) {
  const Format& f = h.format;
  for (const int centre : {0, f.emax, f.emax / 2, f.emin / 2, (f.emin + f.precision) / 2, f.emin,
                           f.least_ulp_exponent() + 2}) {
    for (int i = 0; i < vectors_per_family / 4; ++i) {
      Arguments lanes = lanes_near(h, centre + h.random.between(-1, 2));
      if (i % 4 == 0) lanes.at(h.random.next() % h.rules.function.arguments.size()) = 0;
      h.add(lanes);
    }
  }
}

void orthogonal_vectors(HardInputs& h) {
  const std::size_t n = h.rules.function.spelling.lanes;
  for (int i = 0; n > 1 && i < vectors_per_family; ++i) {
    Arguments lanes = lanes_near(h, 1);
    double others = 0;
    for (std::size_t a = 1; a < n; ++a) others += lanes[a] * lanes[n + a];
    lanes[n] = h.jitter(-others / lanes[0], 1);
    h.add(lanes);
  }
}

void parallel_vectors(HardInputs& h) {
  const std::size_t n = h.rules.function.spelling.lanes;
  for (int i = 0; i < vectors_per_family; ++i) {
    Arguments lanes =
        lanes_near(h, i % 2 == 0 ? 1 : h.random.between(h.format.emin, h.format.emax));
    const double factor = i % 4 == 0 ? h.any(-1, 1) : 1;
    for (std::size_t a = 0; a < n; ++a) lanes[n + a] = h.jitter(lanes[a] * factor, 2);
    h.add(lanes);
  }
}

}  // namespace clprec::families
