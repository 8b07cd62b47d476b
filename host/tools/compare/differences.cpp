#include "host/tools/compare/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "host/support/terminal.hpp"
#include "reference/formula/exact_value.hpp"

namespace clprec {
namespace {

constexpr int exponents = 2048;
constexpr int bias = 1023;
/// Relative differences are told apart from 2^-63 to 1.
constexpr int relative_sizes = 64;
/// A difference this many powers of two above all the smaller ones stands apart from them.
constexpr int gap = 6;

int biased_exponent(double value) {
  return static_cast<int>(std::bit_cast<Bits>(value) >> 52 & 0x7ff);
}

/// The steps between two values, from their bits. The zeros are one place.
double steps(Bits a, Bits b, Bits sign) {
  const Bits x = a & (sign - 1);
  const Bits y = b & (sign - 1);
  return static_cast<double>(((a ^ b) & sign) != 0 ? x + y : std::max(x, y) - std::min(x, y));
}

bool is_worse(const Mismatch& a, const Mismatch& b) {
  return a.passes != b.passes ? b.passes : a.ulp > b.ulp;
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

DifferenceCounter::DifferenceCounter(const Format* format, CompareTolerance allowance)
    : format_(format),
      allowance_(allowance),
      by_size_(relative_sizes * exponents),
      magnitudes_(exponents) {}

void DifferenceCounter::note(Mismatch found) {
  auto& worst = found_.worst;
  worst.insert(std::upper_bound(worst.begin(), worst.end(), found, is_worse), found);
  if (worst.size() > Differences::most_listed) worst.pop_back();
}

template <class Distance>
void DifferenceCounter::scan(std::span<const double> a, std::span<const double> b,
                             Distance distance) {
  Differences& found = found_;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (std::bit_cast<Bits>(a[i]) == std::bit_cast<Bits>(b[i]) && !std::isnan(a[i])) continue;
    Mismatch one{found.elements + i, a[i], b[i], infinity, false};
    if (std::isfinite(a[i]) && std::isfinite(b[i])) {
      one.ulp = distance(a[i], b[i]);
      found.zero_signs += a[i] == b[i] ? 1 : 0;
      const double absolute = std::abs(a[i] - b[i]);
      if (one.ulp == 0) {
        found.max_rounded_away = std::max(found.max_rounded_away, absolute);
        continue;
      }
      const double relative = absolute / std::abs(b[i]);
      one.passes = one.ulp <= allowance_.ulp ||
                   absolute <= allowance_.atol + allowance_.rtol * std::abs(b[i]);
      found.max_ulp = std::max(found.max_ulp, one.ulp);
      found.max_absolute = std::max(found.max_absolute, absolute);
      found.max_relative = std::max(found.max_relative, relative);
      const int bin =
          static_cast<int>((std::bit_cast<Bits>(one.ulp) + binary64.fraction_mask()) >> 52) - bias;
      ++found.histogram[std::clamp(bin, 0, 64)];
      ++by_size_[std::clamp(bias - biased_exponent(relative), 0, relative_sizes - 1) * exponents +
                 biased_exponent(absolute)];
    } else if (std::isnan(a[i]) && std::isnan(b[i])) {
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

void DifferenceCounter::add(std::span<const double> a, std::span<const double> b) {
  if (format_ == nullptr) {
    scan(a, b, [](double x, double y) { return std::ceil(std::abs(x - y)); });
  } else if (format_->type == Type::f32) {
    const auto bits = [](double x) {
      return std::bit_cast<std::uint32_t>(static_cast<float>(nearest_in(binary32, x)));
    };
    scan(a, b, [bits](double x, double y) { return steps(bits(x), bits(y), binary32.sign_bit()); });
  } else if (format_->type == Type::f64) {
    scan(a, b, [](double x, double y) {
      return steps(std::bit_cast<Bits>(x), std::bit_cast<Bits>(y), binary64.sign_bit());
    });
  } else {
    scan(a, b, [](double x, double y) {
      return steps(binary16.encode(binary16.round(x)), binary16.encode(binary16.round(y)),
                   binary16.sign_bit());
    });
  }
  add_norms(a, b);
  for (std::size_t i = 0; i < b.size(); i += b.size() < 1024 ? 1 : 13)
    ++magnitudes_[biased_exponent(b[i])];
  found_.elements += a.size();
}

void DifferenceCounter::add_norms(std::span<const double> a, std::span<const double> b) {
  std::pair<long double, long double> sums = squares_of<double>(a, b);
  if (!(sums.first < 1e250 && sums.second < 1e250 && sums.second > 1e-250))
    sums = squares_of<long double>(a, b);
  difference_squares_ += sums.first;
  squares_ += sums.second;
}

/// Where terms cancel, rounding makes an element small and its error no smaller. So each difference
/// is set against its element or the median one, whichever is larger.
void DifferenceCounter::classify(Differences& found, Resolution resolution) const {
  const std::uint64_t counted =
      std::accumulate(magnitudes_.begin() + 1, magnitudes_.end() - 1, std::uint64_t{0});
  int median = 1;
  for (std::uint64_t below = 0; counted != 0 && 2 * (below += magnitudes_[median]) < counted;)
    ++median;
  // Entry s counts differences of about 2^-s.
  std::array<std::uint64_t, relative_sizes> sizes{};
  for (int i = 0; i < relative_sizes * exponents; ++i) {
    const bool is_printing =
        resolution.absolute != 0 && i % exponents <= biased_exponent(resolution.absolute) + 1;
    sizes[is_printing ? relative_sizes - 1
                      : std::min(std::max(i / exponents, median - i % exponents),
                                 relative_sizes - 1)] += by_size_[i];
  }
  int precision = format_ != nullptr ? format_->precision : 0;
  const int printed = resolution.relative != 0 ? -std::ilogb(resolution.relative) : relative_sizes;
  precision = std::min(precision, printed + 4);
  // Half the digits are wrong.
  int first_fine = format_ == nullptr
                       ? relative_sizes
                       : std::clamp(std::min(precision / 2, printed - 2), 1, relative_sizes);
  const std::uint64_t few =
      std::max<std::uint64_t>(found.elements / 20, found.elements >= 4 ? 1 : 0);
  std::uint64_t above = 0;
  for (int s = 0, last = -1; format_ != nullptr && s <= precision && above <= few;
       above += sizes[s++]) {
    if (last >= 0 && s - last > gap) first_fine = std::max(first_fine, last + 1);
    if (sizes[s] != 0) last = s;
  }
  found.outliers = std::accumulate(sizes.begin(), sizes.begin() + first_fine, found.special);
  // Most elements may be nothing but rounding, as off the diagonal of a computed identity matrix.
  if (format_ != nullptr && found.outliers > few && found.normwise < pow2(4 - precision))
    found.outliers = found.special;
  found.pattern = found.differing == 0    ? Pattern::identical
                  : found.outliers == 0   ? Pattern::noise
                  : found.outliers <= few ? Pattern::outliers
                                          : Pattern::gross;
}

Differences DifferenceCounter::result(Resolution resolution) const {
  Differences found = found_;
  found.normwise =
      difference_squares_ == 0 ? 0 : static_cast<double>(std::sqrt(difference_squares_ / squares_));
  if (found.differing != 0) classify(found, resolution);
  return found;
}

std::string differences_text(const Differences& d) {
  if (d.differing == 0) return "identical";
  const std::string count =
      fmt::format("{} of {} differ", with_commas(d.differing), with_commas(d.elements));
  if (d.special == d.differing) return count + ", by a NaN or an infinity";
  return fmt::format("{}, by up to {} ulp ({:.1e} norm-wise){}", count, ulp_text(d.max_ulp, 0),
                     d.normwise, d.special != 0 ? ", or by a NaN or an infinity" : "");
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
