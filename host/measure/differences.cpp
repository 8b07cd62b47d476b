#include "host/measure/differences.hpp"

#include <algorithm>
#include <numeric>

#include "reference/numbers/isa.hpp"

namespace clprec {
namespace {

/// This many elements are processed at a time, so that the vectors of `Candidates` stay in the
/// cache.
constexpr std::size_t column_length = 1024;

/// The distance in ulps between two values, from their bits. +0 and -0 count as the same value.
template <class Word>
double steps(Word a, Word b, Word sign) {
  const Word x = a & (sign - 1);
  const Word y = b & (sign - 1);
  return static_cast<double>(((a ^ b) & sign) != 0 ? x + y : x > y ? x - y : y - x);
}

/// The steps from zero to a finite magnitude, rounded to `format`. They go on past the format's
/// largest value, as if its exponent had no limit.
Bits steps_from_zero(const Format& format, double size) {
  if (size <= format.max()) return format.encode(format.round(size));
  const int dropped = binary64.precision - format.precision;
  const Bits beyond = std::bit_cast<Bits>(size) - std::bit_cast<Bits>(format.max());
  return format.encode(format.max()) + ((beyond + (Bits{1} << (dropped - 1))) >> dropped);
}

/// The steps between two finite values of any size, rounded to half or float.
double steps_in(const Format& format, double a, double b) {
  const auto place = [&format](double x) {
    return steps_from_zero(format, std::abs(x)) | (std::bit_cast<Bits>(x) & binary64.sign_bit());
  };
  return steps(place(a), place(b), binary64.sign_bit());
}

/// The maximum of values that are not negative. It compares their bits as integers, so that loops
/// with it are vectorised.
class Largest {
 public:
  void add(double value) {
    const auto bits = std::bit_cast<std::int64_t>(value);
    bits_ = bits > bits_ ? bits : bits_;
  }
  void raise(double& total) const { total = std::max(total, std::bit_cast<double>(bits_)); }

 private:
  std::int64_t bits_ = 0;
};

/// Unlike && and ||, these have no branch, so a loop over them is vectorised.
bool both(bool a, bool b) { return a & b; }
bool either(bool a, bool b) { return a | b; }

/// The distance of two finite values, and the magnitude of the second. Both are halved if the
/// distance would overflow.
struct Gap {
  Gap(double a, double b, double difference)
      : scale(std::abs(difference) < infinity ? 1 : 0.5),
        distance(std::abs(scale == 1 ? difference : a * 0.5 - b * 0.5)),
        size(std::abs(b) * scale) {}

  double scale;
  double distance;
  double size;
};

bool is_within(const CompareTolerance& allowance, double ulp, const Gap& gap) {
  return (ulp <= allowance.ulp) |
         (gap.distance <= allowance.atol * gap.scale + allowance.rtol * gap.size);
}

/// Adds `bins` to the histogram. If few bins are in use, one vectorised pass for each is quicker
/// than incrementing them element by element.
void count_bins(std::span<const std::uint32_t> bins, double max_ulp,
                std::span<std::uint64_t> histogram) {
  if (max_ulp > 256) {
    for (const std::uint32_t bin : bins) ++histogram[bin];
    return;
  }
  for (std::uint32_t bin = 0; 1U << bin < 2 * max_ulp; ++bin) {
    histogram[bin] += vectorised([bins, bin] {
      std::uint32_t count = 0;
      for (const std::uint32_t other : bins) count += other == bin;
      return count;
    });
  }
}

bool is_worse(const Mismatch& a, const Mismatch& b) {
  return a.passes != b.passes ? b.passes : a.ulp > b.ulp;
}

}  // namespace

DifferenceCounter::DifferenceCounter(const Format* format, CompareTolerance allowance,
                                     bool keeps_integers)
    : format_(format), allowance_(allowance), keeps_integers_(keeps_integers) {
  Candidates& c = candidates_;
  for (std::vector<double>* column : {&c.a, &c.b, &c.difference, &c.ulp})
    column->resize(column_length);
  c.index.resize(column_length);
  c.histogram_bin.resize(column_length);
  c.size_key.resize(column_length);
}

void DifferenceCounter::note(const Mismatch& found) {
  auto& worst = found_.worst;
  if (worst.size() == Differences::most_listed && !is_worse(found, worst.back())) return;
  worst.insert(std::upper_bound(worst.begin(), worst.end(), found, is_worse), found);
  if (worst.size() > Differences::most_listed) worst.pop_back();
}

Mismatch DifferenceCounter::mismatch_at(std::size_t i, const Numbers& a, const Numbers& b) const {
  const Candidates& c = candidates_;
  return {
      found_.elements + c.index[i],
      c.a[i],
      c.b[i],
      c.ulp[i],
      c.ulp[i] != infinity && is_within(allowance_, c.ulp[i], {c.a[i], c.b[i], c.difference[i]}),
      a.remainder(c.index[i]),
      b.remainder(c.index[i])};
}

void DifferenceCounter::gather(const Numbers& a, const Numbers& b, std::size_t start,
                               std::size_t end) {
  Candidates& c = candidates_;
  const bool has_remainders = start < std::max(a.remainders.size(), b.remainders.size());
  std::size_t* index = c.index.data();
  const std::size_t count =
      vectorised([=, x = a.values.data(), y = b.values.data(), to_a = c.a.data(), to_b = c.b.data(),
                  difference = c.difference.data()] {
        std::size_t found = 0;
        for (std::size_t first = start; first < end; first += 64) {
          Bits differing = 0;
          for (std::size_t i = 0; i < std::min<std::size_t>(64, end - first); ++i) {
            const bool differs =
                either(std::bit_cast<Bits>(x[first + i]) != std::bit_cast<Bits>(y[first + i]),
                       either(std::isnan(x[first + i]), has_remainders));
            differing |= Bits{differs} << i;
          }
          for (; differing != 0; differing &= differing - 1, ++found) {
            const std::size_t i = first + std::countr_zero(differing);
            index[found] = i;
            to_a[found] = x[i];
            to_b[found] = y[i];
          }
        }
        for (std::size_t i = 0; i < found; ++i) difference[i] = to_a[i] - to_b[i];
        return found;
      });
  for (std::size_t i = 0; has_remainders && i < count; ++i)
    c.difference[i] += a.remainder(index[i]) - b.remainder(index[i]);
  c.count = count;
}

/// Sets each candidate's `ulp`, which is infinite wherever a value is not finite.
void DifferenceCounter::measure_distances() {
  Candidates& c = candidates_;
  const auto measure = [&c](auto distance) {
    vectorised([distance, count = c.count, a = c.a.data(), b = c.b.data(),
                difference = c.difference.data(), ulp = c.ulp.data()] {
      for (std::size_t i = 0; i < count; ++i) {
        const double found = distance(a[i], b[i], difference[i]);
        ulp[i] = are_finite(a[i], b[i]) ? found : infinity;
      }
    });
  };
  if (format_ == nullptr) {
    measure([](double /*a*/, double /*b*/, double difference) {
      return std::min(std::ceil(std::abs(difference)), largest_double);
    });
  } else if (format_->type == Type::f32) {
    // From this magnitude on, a value rounds to infinity.
    constexpr double overflow = 0x1.ffffffp127;
    const auto bits = [](double x) {
      const double in_range = std::abs(x) < overflow ? x : std::copysign(infinity, x);
      return std::bit_cast<std::uint32_t>(static_cast<float>(in_range));
    };
    measure([bits](double a, double b, double /*difference*/) {
      return steps(bits(a), bits(b), std::uint32_t{1} << 31);
    });
    // Values beyond float's range all became infinity above, so they are measured again.
    for (std::size_t i = 0; i < c.count; ++i) {
      if (std::max(std::abs(c.a[i]), std::abs(c.b[i])) >= overflow && c.ulp[i] != infinity)
        c.ulp[i] = steps_in(binary32, c.a[i], c.b[i]);
    }
  } else if (format_->type == Type::f16) {
    measure([](double a, double b, double /*difference*/) {
      return are_finite(a, b) ? steps_in(binary16, a, b) : infinity;
    });
  } else {
    measure([least = keeps_integers_ ? 1.0 : 0.0](double a, double b, double difference) {
      const double found =
          steps(std::bit_cast<Bits>(a), std::bit_cast<Bits>(b), binary64.sign_bit());
      return both(found == 0, difference != 0) ? least : found;
    });
  }
}

void DifferenceCounter::set_aside_zero_and_infinite_distances(const Numbers& a, const Numbers& b) {
  Candidates& c = candidates_;
  const std::size_t odd = vectorised([count = c.count, ulp = c.ulp.data()] {
    std::size_t found = 0;
    for (std::size_t i = 0; i < count; ++i) found += (ulp[i] == 0) | (ulp[i] == infinity);
    return found;
  });
  if (odd == 0) return;
  std::size_t kept = 0;
  Largest rounded_away;
  for (std::size_t i = 0; i < c.count; ++i) {
    if (std::isnan(c.a[i]) && std::isnan(c.b[i])) {
      ++found_.both_nan;
    } else if (c.ulp[i] == infinity && c.a[i] != c.b[i]) {
      ++found_.special;
      ++found_.differing;
      ++found_.mismatches;
      note(mismatch_at(i, a, b));
    } else if (c.difference[i] == 0 && std::signbit(c.a[i]) != std::signbit(c.b[i]) &&
               found_.zero_signs++ == 0) {
      found_.first_zero_sign = mismatch_at(i, a, b);
    }
    rounded_away.add(c.ulp[i] == 0 ? std::abs(c.difference[i]) : 0);
    const bool is_kept = both(c.ulp[i] != 0, c.ulp[i] != infinity);
    c.index[kept] = c.index[i];
    for (std::vector<double>* column : {&c.a, &c.b, &c.difference, &c.ulp})
      (*column)[kept] = (*column)[i];
    kept += is_kept ? 1 : 0;
  }
  rounded_away.raise(found_.max_rounded_away);
  c.count = kept;
}

void DifferenceCounter::count_finite(const Numbers& a, const Numbers& b) {
  Candidates& c = candidates_;
  struct Totals {
    Largest ulp, absolute, relative, zeroed_in_a, zeroed_in_b;
    std::uint64_t passes = 0, above = 0, larger = 0, zeros_in_a = 0, zeros_in_b = 0;
  };
  const Totals totals =
      vectorised([allowance = allowance_, count = c.count, x = c.a.data(), y = c.b.data(),
                  difference = c.difference.data(), ulp = c.ulp.data(),
                  bin = c.histogram_bin.data(), key = c.size_key.data()] {
        Totals sum;
        for (std::size_t i = 0; i < count; ++i) {
          const double absolute = std::abs(difference[i]);
          const Gap gap(x[i], y[i], difference[i]);
          const double relative = gap.distance / gap.size;
          sum.ulp.add(ulp[i]);
          sum.absolute.add(absolute);
          sum.relative.add(relative);
          sum.passes += is_within(allowance, ulp[i], gap);
          sum.above += difference[i] > 0;
          sum.larger += (difference[i] > 0) == (x[i] + y[i] > 0);
          sum.zeros_in_a += x[i] == 0;
          sum.zeros_in_b += y[i] == 0;
          sum.zeroed_in_a.add(x[i] == 0 ? absolute : 0);
          sum.zeroed_in_b.add(y[i] == 0 ? absolute : 0);
          const int exponent =
              static_cast<int>((std::bit_cast<Bits>(ulp[i]) + binary64.fraction_mask()) >> 52);
          bin[i] = std::min(exponent - SizeCounts::exponent_bias, 64);
          key[i] = SizeCounts::key_of(relative, absolute);
        }
        return sum;
      });
  double max_ulp = 0;
  totals.ulp.raise(max_ulp);
  count_bins(std::span(c.histogram_bin).first(c.count), max_ulp, found_.histogram);
  for (const std::uint32_t key : std::span(c.size_key).first(c.count)) ++sizes_.differences[key];
  totals.ulp.raise(found_.max_ulp);
  totals.absolute.raise(found_.max_absolute);
  totals.relative.raise(found_.max_relative);
  totals.zeroed_in_a.raise(found_.zeroed_size[0]);
  totals.zeroed_in_b.raise(found_.zeroed_size[1]);
  found_.zeros[0] += totals.zeros_in_a;
  found_.zeros[1] += totals.zeros_in_b;
  found_.above += totals.above;
  found_.larger += totals.larger;
  found_.differing += c.count;
  found_.mismatches += c.count - totals.passes;
  const Mismatch at_worst{.ulp = max_ulp, .passes = totals.passes == c.count};
  if (found_.worst.size() == Differences::most_listed && !is_worse(at_worst, found_.worst.back()))
    return;
  for (std::size_t i = 0; i < c.count; ++i) note(mismatch_at(i, a, b));
}

/// Counts what depends on the order of the differences. It must be called before `count_finite`.
void DifferenceCounter::count_order() {
  const Candidates& c = candidates_;
  const bool is_first = found_.differing == found_.special;
  if (is_first) found_.first = found_.last = found_.elements + c.index[0];
  found_.like_last += !is_first && was_above_ == (c.difference[0] > 0) ? 1 : 0;
  found_.like_last += vectorised([count = c.count, difference = c.difference.data()] {
    std::uint64_t alike = 0;
    for (std::size_t i = 1; i < count; ++i) alike += (difference[i] > 0) == (difference[i - 1] > 0);
    return alike;
  });
  was_above_ = c.difference[c.count - 1] > 0;
  std::uint64_t stride = std::gcd(found_.stride, found_.elements + c.index[0] - found_.last);
  for (std::size_t i = 1; i < c.count && stride != 1; ++i) {
    if (const std::uint64_t step = c.index[i] - c.index[i - 1]; step != stride)
      stride = std::gcd(stride, step);
  }
  found_.stride = stride;
  found_.last = found_.elements + c.index[c.count - 1];
}

void DifferenceCounter::add(const Numbers& a, const Numbers& b) {
  for (std::size_t start = 0; start < a.size(); start += column_length) {
    gather(a, b, start, std::min(start + column_length, a.size()));
    measure_distances();
    set_aside_zero_and_infinite_distances(a, b);
    if (candidates_.count == 0) continue;
    count_order();
    count_finite(a, b);
  }
  norms_.add(a, b);
  for (std::size_t i = 0; i < b.size(); i += b.size() < 1024 ? 1 : 13)
    ++sizes_.magnitudes[SizeCounts::exponent_of(b.values[i])];
  found_.elements += a.size();
}

Differences DifferenceCounter::result(Resolution resolution) const {
  Differences found = found_;
  found.normwise = norms_.relative_among_finite();
  found.typical_size = std::ldexp(1.0, sizes_.median_exponent() - SizeCounts::exponent_bias);
  PatternFinding finding = find_pattern(found, sizes_, format_, resolution);
  found.pattern = finding.pattern;
  found.outliers = finding.outliers;
  found.remarks = std::move(finding.remarks);
  return found;
}

}  // namespace clprec
