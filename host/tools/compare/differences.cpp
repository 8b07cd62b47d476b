#include "host/tools/compare/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "reference/formula/exact_value.hpp"

namespace clprec {
namespace {

/// The steps between two values, from their bits. The zeros are one place.
double steps(Bits a, Bits b, Bits sign) {
  const Bits x = a & (sign - 1);
  const Bits y = b & (sign - 1);
  return static_cast<double>(((a ^ b) & sign) != 0 ? x + y : std::max(x, y) - std::min(x, y));
}

bool is_worse(const Mismatch& a, const Mismatch& b) {
  return a.passes != b.passes ? b.passes : a.ulp > b.ulp;
}

/// Adds a finite element that differs. `rank` of them came before it.
void add_to_pattern(const Mismatch& one, std::uint64_t rank, bool& was_above, PatternFacts& facts) {
  const bool is_above = (one.a - one.b) + (one.a_remainder - one.b_remainder) > 0;
  facts.above += is_above ? 1 : 0;
  facts.larger +=
      std::abs(one.a) > std::abs(one.b) || (one.a == one.b && is_above == (one.a > 0)) ? 1 : 0;
  facts.like_last += is_above == was_above && rank != 0 ? 1 : 0;
  was_above = is_above;
  if (one.a == 0 || one.b == 0) {
    const std::size_t side = one.a == 0 ? 0 : 1;
    ++facts.zeros.at(side);
    facts.zeroed_size.at(side) = std::max(facts.zeroed_size.at(side), one.absolute());
  }
  if (rank == 0) {
    facts.first = one.index;
  } else if (facts.stride != 1 && one.index - facts.last != facts.stride) {
    facts.stride = std::gcd(facts.stride, one.index - facts.last);
  }
  facts.last = one.index;
}

template <class Sum>
std::pair<Sum, Sum> squares_of(std::span<const double> a, std::span<const double> b) {
  Sum differences = 0;
  Sum sizes = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!std::isfinite(a[i]) || !std::isfinite(b[i])) continue;
    differences += (Sum{a[i]} - b[i]) * (Sum{a[i]} - b[i]);
    sizes += Sum{b[i]} * b[i];
  }
  return {differences, sizes};
}

}  // namespace

DifferenceCounter::DifferenceCounter(const Format* format, CompareTolerance allowance,
                                     bool keeps_integers)
    : format_(format), allowance_(allowance), keeps_integers_(keeps_integers) {}

void DifferenceCounter::note(Mismatch found) {
  auto& worst = found_.worst;
  worst.insert(std::upper_bound(worst.begin(), worst.end(), found, is_worse), found);
  if (worst.size() > Differences::most_listed) worst.pop_back();
}

template <bool HasRemainders, class Distance>
void DifferenceCounter::scan(const Numbers& a, const Numbers& b, Distance distance) {
  Differences& found = found_;
  const std::span<const double> x = a.values;
  const std::span<const double> y = b.values;
  for (std::size_t i = 0; i < x.size(); ++i) {
    Mismatch one{found.elements + i,
                 x[i],
                 y[i],
                 infinity,
                 false,
                 HasRemainders ? a.remainder(i) : 0,
                 HasRemainders ? b.remainder(i) : 0};
    if (std::bit_cast<Bits>(one.a) == std::bit_cast<Bits>(one.b) &&
        one.a_remainder == one.b_remainder && !std::isnan(one.a))
      continue;
    if (std::isfinite(one.a) && std::isfinite(one.b)) {
      const double absolute = HasRemainders ? one.absolute() : std::abs(one.a - one.b);
      one.ulp = distance(one.a, one.b, absolute);
      if (one.ulp == 0) {
        if (absolute == 0 && found.zero_signs++ == 0) found.first_zero_sign = one;
        found.max_rounded_away = std::max(found.max_rounded_away, absolute);
        continue;
      }
      const double relative = absolute / std::abs(one.b);
      one.passes = one.ulp <= allowance_.ulp ||
                   absolute <= allowance_.atol + allowance_.rtol * std::abs(one.b);
      found.max_ulp = std::max(found.max_ulp, one.ulp);
      found.max_absolute = std::max(found.max_absolute, absolute);
      found.max_relative = std::max(found.max_relative, relative);
      const int bin =
          static_cast<int>((std::bit_cast<Bits>(one.ulp) + binary64.fraction_mask()) >> 52) -
          SizeCounts::exponent_bias;
      ++found.histogram[std::clamp(bin, 0, 64)];
      sizes_.add_difference(relative, absolute);
      add_to_pattern(one, found.differing - found.special, was_above_, found);
      if (HasRemainders)
        difference_squares_ += absolute * absolute - (one.a - one.b) * (one.a - one.b);
    } else if (std::isnan(one.a) && std::isnan(one.b)) {
      ++found.both_nan;
      continue;
    } else {
      ++found.special;
    }
    ++found.differing;
    found.mismatches += one.passes ? 0 : 1;
    if (found.worst.size() < Differences::most_listed || is_worse(one, found.worst.back()))
      note(one);
  }
}

void DifferenceCounter::add(const Numbers& a, const Numbers& b) {
  const auto double_steps = [](double x, double y, double /*absolute*/) {
    return steps(std::bit_cast<Bits>(x), std::bit_cast<Bits>(y), binary64.sign_bit());
  };
  if (format_ == nullptr) {
    scan<true>(a, b,
               [](double /*x*/, double /*y*/, double absolute) { return std::ceil(absolute); });
  } else if (format_->type == Type::f32) {
    const auto bits = [](double x) {
      return std::bit_cast<std::uint32_t>(static_cast<float>(nearest_in(binary32, x)));
    };
    scan<false>(a, b, [bits](double x, double y, double /*absolute*/) {
      return steps(bits(x), bits(y), binary32.sign_bit());
    });
  } else if (format_->type == Type::f16) {
    scan<false>(a, b, [](double x, double y, double /*absolute*/) {
      return steps(binary16.encode(binary16.round(x)), binary16.encode(binary16.round(y)),
                   binary16.sign_bit());
    });
  } else if (a.remainders.empty() && b.remainders.empty()) {
    scan<false>(a, b, double_steps);
  } else {
    scan<true>(a, b, [&](double x, double y, double absolute) {
      return std::max(double_steps(x, y, absolute), keeps_integers_ && absolute != 0 ? 1.0 : 0.0);
    });
  }
  add_norms(a.values, b.values);
  for (std::size_t i = 0; i < b.size(); i += b.size() < 1024 ? 1 : 13)
    ++sizes_.magnitudes[SizeCounts::exponent_of(b.values[i])];
  found_.elements += a.size();
}

void DifferenceCounter::add_norms(std::span<const double> a, std::span<const double> b) {
  std::pair<long double, long double> sums = squares_of<double>(a, b);
  if (!(sums.first < 1e250 && sums.second < 1e250 && sums.second > 1e-250))
    sums = squares_of<long double>(a, b);
  difference_squares_ += sums.first;
  squares_ += sums.second;
}

Differences DifferenceCounter::result(Resolution resolution) const {
  Differences found = found_;
  found.normwise =
      difference_squares_ == 0 ? 0 : static_cast<double>(std::sqrt(difference_squares_ / squares_));
  found.typical_size = std::ldexp(1.0, sizes_.median_exponent() - SizeCounts::exponent_bias);
  PatternFinding finding = find_pattern(found, sizes_, format_, resolution);
  found.pattern = finding.pattern;
  found.outliers = finding.outliers;
  found.traits = std::move(finding.traits);
  return found;
}

std::string value_text(const Format* format, double value, int remainder) {
  if (remainder != 0 || (format == nullptr && is_integer(value) && std::abs(value) <= 0x1p64))
    return fmt::format("{}", static_cast<WideInteger>(value) + remainder);
  if (format == nullptr || format->type == Type::f64) return fmt::format("{}", value);
  return fmt::format("{:.{}g}", value, 2 + static_cast<int>(format->precision * std::log10(2)));
}

double at_least(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  // A little more, since rtol * |b| is rounded too.
  for (double more = 1 + 1e-12;; more *= 1.001) {
    const double round = std::strtod(fmt::format("{:.2e}", value * more).c_str(), nullptr);
    if (round >= value * (1 + 1e-12)) return round;
  }
}

}  // namespace clprec
