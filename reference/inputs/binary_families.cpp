// The families of two and three arguments. Each random draw has a statement of its own, since
// C++ leaves the order of a call's arguments to the compiler.
#include "reference/inputs/families.hpp"
#include "reference/inputs/hard_inputs.hpp"
#include "reference/numbers/big.hpp"

namespace clprec::families {
namespace {

constexpr int family_size = 1024;

double half_ulp(const Format& f, double x) { return std::abs(x - f.step(x, x > 0 ? -1 : 1)) / 2; }

/// Where a result overflows, turns subnormal or vanishes, or anywhere among the subnormals.
double range_edge(HardInputs& h) {
  const Format& f = h.format;
  const std::array levels{f.max(), f.min_normal(), f.min_subnormal(),
                          std::abs(h.any(f.least_ulp_exponent(), f.emin))};
  return levels.at(h.random.between(0, 3));
}

/// Two odd integers whose product has about one bit too many, so that it often ties.
std::array<double, 2> tying_factors(HardInputs& h) {
  const int bits = h.random.between(2, h.format.precision - 1);
  const auto odd = [&h](int length) { return 2 * std::floor(h.positive(length - 2)) + 1; };
  return {odd(bits), odd(h.format.precision + 1 - bits)};
}

double log2_of(double x) {
  Big value(std::abs(x), binary64.precision);
  mpfr_log2(value.get(), value.get(), MPFR_RNDN);
  return value.to_double();
}

double exp2_of(double x) {
  Big value(x, binary64.precision);
  mpfr_exp2(value.get(), value.get(), MPFR_RNDN);
  return value.to_double();
}

/// The base-2 logarithm of a result to aim for.
double target_exponent(HardInputs& h) {
  if (h.random.between(0, 1) == 0) return log2_of(range_edge(h));
  return log2_of(h.any());
}

}  // namespace

void sum_ties(HardInputs& h) {
  for (int i = 0; i < family_size; ++i) {
    const double x = i % 8 == 0 ? h.jitter(h.format.max() * (1 - 0x1p-8), 4) : h.any();
    for (const double sign : {1.0, -1.0}) h.add(x, sign * h.jitter(half_ulp(h.format, x), 1));
  }
  for (const double sign : {1.0, -1.0}) {
    for (int i = -1; i <= 1; ++i) {
      h.add(h.format.max(), sign * h.step(half_ulp(h.format, h.format.max()), i));
    }
  }
  close_pairs(h);
}

void product_ties(HardInputs& h) {
  const Format& f = h.format;
  for (int i = 0; i < family_size; ++i) {
    const auto [a, b] = tying_factors(h);
    const int shift = i % 2 == 0 ? -f.precision : f.emin - f.precision - h.random.between(0, 3);
    h.add(h.random.sign() * scaled(a, shift / 2), scaled(b, shift - shift / 2));
  }
}

void products_at_range_edges(HardInputs& h) {
  for (int i = 0; i < family_size; ++i) {
    const double level = range_edge(h);
    const double x = level > 1 ? h.any(0, h.format.emax) : h.any(h.format.emin, -1);
    h.add(x, h.jitter(level / x / (i % 4 == 0 ? 2 : 1), 1));
  }
}

void quotients_near_ties(HardInputs& h) {
  const int p = h.format.precision;
  for (int i = 0; i < family_size; ++i) {
    const double y = h.any(-4, 4);
    const double quotient = h.any(-4, 4);
    h.add(std::fma(y, quotient, y * half_ulp(h.format, quotient)), y);
    // Divisors next to a power of two give the quotients that come closest to a tie.
    h.add_around(1, 1, h.step(2, -h.random.between(1, 1 << std::min(p / 2, 20))));
  }
}

void quotients_at_range_edges(HardInputs& h) {
  for (int i = 0; i < family_size; ++i) {
    const double level = range_edge(h);
    const double y = level > 1 ? h.any(h.format.least_ulp_exponent(), -1) : h.any(0, h.format.emax);
    h.add(h.jitter(level * y / (i % 4 == 0 ? 2 : 1), 1), y);
  }
}

void close_pairs(HardInputs& h) {
  for (int i = 0; i < family_size; ++i) {
    const double x = h.any();
    const double sign = h.random.sign();
    h.add(x, sign * h.jitter(x, 2));
  }
}

void extreme_pairs(HardInputs& h) {
  const Format& f = h.format;
  for (const int centre : {f.emax, f.emax / 2, f.emin / 2, f.emin, f.least_ulp_exponent() + 2}) {
    for (int i = 0; i < family_size / 4; ++i) {
      const double x = h.any(centre - 2, centre + 1);
      h.add(x, h.any(centre - (i % 2 == 0 ? 2 : f.precision), centre + 1));
    }
  }
}

void huge_quotients(HardInputs& h) {
  const Format& f = h.format;
  for (int i = 0; i < family_size / 2; ++i) {
    const double x = h.any(f.emax - f.precision, f.emax);
    h.add(x, i % 2 == 0 ? h.any(f.least_ulp_exponent(), f.emin + 2) : h.any());
  }
}

void near_whole_quotients(HardInputs& h) {
  const int p = h.format.precision;
  for (int i = 0; i < 2 * family_size; ++i) {
    // A short divisor makes the multiple exact.
    const double digits = std::trunc(h.any(0, i % 2 == 0 ? p / 3 : p - 1));
    const double y =
        scaled(digits, h.random.between(h.format.least_ulp_exponent(), h.format.emax - p));
    const double halves = std::trunc(h.any(0, i % 4 < 2 ? 9 : p));
    h.add(h.jitter(y * halves / 2, i % 3 == 0 ? 1 : 0), y);
  }
}

void powers_across_the_range(HardInputs& h) {
  for (int i = 0; i < 2 * family_size; ++i) {
    const double x =
        i % 2 == 0 ? std::abs(h.any()) : h.format.round(1 + h.any(-h.format.precision, -2));
    if (x != 1) h.add(x, h.jitter(target_exponent(h) / log2_of(x), 1));
  }
}

void integer_powers(HardInputs& h) {
  for (int base = -10; base <= 10; ++base) {
    for (int n = -12; n <= 12; ++n) h.add(base, n);
  }
  for (int i = 0; i < 2 * family_size; ++i) {
    const int length = h.random.between(0, i % 2 == 0 ? 8 : 30);
    const double size = std::max(1, h.random.between(1 << length >> 1, 1 << length));
    const double n = h.random.sign() * size * (length == 30 ? 2 : 1);
    const double sign = h.random.sign();
    h.add(sign * h.jitter(exp2_of(target_exponent(h) / n), 1), n);
  }
}

void exact_roots(HardInputs& h) {
  for (int base = -12; base <= 12; ++base) {
    double power = 1;
    for (int n = 1; n <= 12; ++n) {
      power *= base;
      h.add_around(power, 1, n);
      h.add_around(power, 1, -n);
    }
  }
}

void scalings_to_range_edges(HardInputs& h) {
  const Format& f = h.format;
  for (int i = 0; i < 2 * family_size; ++i) {
    const double x = h.any();
    const int target = i % 8 == 0 ? h.random.between(f.emax - 1, f.emax + 1)
                                  : h.random.between(f.least_ulp_exponent() - 2, f.emin);
    h.add(x, target - std::ilogb(x));
    // An odd number of halves of the least subnormal, and its neighbours.
    const double odd = 2 * std::trunc(h.any(0, f.precision - 2)) + 1;
    h.add(h.jitter(odd, 1), f.least_ulp_exponent() - 1);
  }
}

void fused_ties(HardInputs& h) {
  const Format& f = h.format;
  for (int i = 0; i < 2 * family_size; ++i) {
    // The product is a midpoint, and only a tiny addend breaks the tie.
    const auto [a, b] = tying_factors(h);
    const double addend = i % 4 == 0 ? 0 : h.any(f.least_ulp_exponent(), -f.precision - 2);
    h.add(scaled(a, -std::ilogb(a)), h.random.sign() * scaled(b, -std::ilogb(b)), addend);

    // The product is a hair from half an ulp of c: (1 + d)(1 - d) = 1 - d^2.
    const double c = i % 4 == 0 ? h.any(f.least_ulp_exponent(), f.emin + 1) : h.any();
    const int shift = std::max(std::ilogb(c), f.emin) - f.precision;
    const double d = pow2(1 - f.precision) * h.random.between(0, 3);
    h.add(h.random.sign() * scaled(1 + d, shift / 2), scaled(1 - d, shift - shift / 2), c);
  }
}

void fused_cancellation(HardInputs& h) {
  const Format& f = h.format;
  for (const int centre : {0, f.emax / 2, f.emin / 2, (f.emin + f.precision) / 2}) {
    for (int i = 0; i < family_size / 2; ++i) {
      const double a = h.any(centre - 1, centre + 1);
      const double b = h.any(centre - 1, centre + 1);
      h.add(a, b, h.jitter(std::clamp(-a * b, -f.max(), f.max()), 2));
    }
  }
}

void products_near_addends(HardInputs& h) {
  const std::size_t first = h.inputs.size();
  fused_ties(h);
  fused_cancellation(h);
  for (ArgumentBits& input : std::span(h.inputs).subspan(first)) input[2] ^= h.format.sign_bit();
}

}  // namespace clprec::families
