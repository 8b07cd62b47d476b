#include "reference/formula/exact_sum.hpp"

#include <vector>

namespace clprec {
namespace {

__extension__ using Bin = unsigned __int128;

/// Bin i counts units of 2^(i + least_exponent). It can take 2^64 terms of 64 bits without
/// overflow.
constexpr int least_exponent = 2 * binary64.least_ulp_exponent();
constexpr std::size_t bin_count = 2 * binary64.emax + 64 - least_exponent;

/// The significand as an integer, and the exponent of its last place above least_exponent.
std::pair<Bits, std::size_t> split(double value) {
  const auto bits = std::bit_cast<Bits>(std::abs(value));
  const Bits field = bits >> 52;
  return {field == 0 ? bits : (bits & binary64.fraction_mask()) | Bits{1} << 52,
          std::max<Bits>(field, 1) - 1};
}

void add_up(const std::vector<Bin>& bins, Big& total) {
  Big part(0, 64);
  for (std::size_t i = 0; i < 2 * bins.size(); ++i) {
    const int shift = static_cast<int>(i % 2) * 64;
    mpfr_set_ui_2exp(part.get(), static_cast<Bits>(bins[i / 2] >> shift),
                     static_cast<int>(i / 2) + least_exponent + shift, MPFR_RNDN);
    mpfr_add(total.get(), total.get(), part.get(), MPFR_RNDN);
  }
}

}  // namespace

ExactSum exact_sum(std::span<const double> x, std::span<const double> y, const Format& format) {
  std::array bins{std::vector<Bin>(bin_count), std::vector<Bin>(bin_count)};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double a = nearest_in(format, x[i]);
    const double b = y.empty() ? 1 : nearest_in(format, y[i]);
    if (!std::isfinite(a) || !std::isfinite(b)) return {{ExactValue::State::undefined}};
    const auto [first, first_place] = split(a);
    const auto [second, second_place] = split(b);
    const Bin product = Bin{first} * second;
    Bin* bin = &bins[std::signbit(a) != std::signbit(b) ? 1 : 0][first_place + second_place];
    bin[0] += static_cast<Bits>(product);
    bin[64] += product >> 64;
  }
  constexpr mpfr_prec_t precision = bin_count + 128;
  Big positive(0, precision);
  Big negative(0, precision);
  Big sum(0, precision);
  add_up(bins[0], positive);
  add_up(bins[1], negative);
  mpfr_sub(sum.get(), positive.get(), negative.get(), MPFR_RNDN);
  mpfr_add(positive.get(), positive.get(), negative.get(), MPFR_RNDN);
  mpfr_div(positive.get(), positive.get(), sum.get(), MPFR_RNDN);
  return {to_exact_value(sum.get()),
          mpfr_nan_p(positive.get()) != 0 ? 1 : std::abs(positive.to_double())};
}

}  // namespace clprec
