#include "host/tools/advise/samples.hpp"

#include <numeric>

#include "host/support/cores.hpp"

namespace clprec {
namespace {

double within(const Range& range, double value) {
  if (value != 0 && std::abs(value) < Sampler::least_magnitude(range))
    value = std::copysign(Sampler::least_magnitude(range), value);
  return std::clamp(value, range.low, range.high);
}

}  // namespace

Samples samples_at(const Formula& formula, std::vector<double> inputs) {
  Samples samples{formula.variables.size(), std::move(inputs)};
  samples.truths.resize(samples.variables == 0 ? 1 : samples.inputs.size() / samples.variables);
  in_parallel(samples.size(), 64, [&](std::size_t begin, std::size_t end) {
    ExactFormula exact(formula);
    for (std::size_t i = begin; i < end; ++i) samples.truths[i] = exact.at(samples.row(i));
  });
  return samples;
}

std::array<std::vector<double>, 2> bisect(
    std::span<const double> first, std::span<const double> second,
    const std::function<bool(std::span<const double>)>& holds) {
  std::array ends{std::vector(first.begin(), first.end()),
                  std::vector(second.begin(), second.end())};
  std::vector<double> middle(first.size());
  // The steps are limited, since halving toward zero could take a thousand.
  for (int step = 0; step < 100; ++step) {
    for (std::size_t v = 0; v < middle.size(); ++v)
      middle[v] = std::midpoint(ends[0][v], ends[1][v]);
    if (middle == ends[0] || middle == ends[1]) break;
    ends.at(holds(middle) ? 0 : 1) = middle;
  }
  return ends;
}

double Sampler::least_magnitude(const Range& range) {
  if (range.low > 0 || range.high < 0) return std::min(std::abs(range.low), std::abs(range.high));
  return std::min(std::max(-range.low, range.high), 1.0) * 1e-9;
}

double Sampler::by_magnitude(const Range& range) {
  const bool negative = range.high <= 0 || (range.low < 0 && random_.sign() < 0);
  const double largest = negative ? -range.low : range.high;
  const double least = std::max(least_magnitude(range), binary64.min_subnormal());
  if (largest <= least) return negative ? -largest : largest;
  // The exponential alone cannot reach every double, so the low bits are randomised too.
  const double size = std::exp(std::lerp(std::log(least), std::log(largest), random_.unit())) *
                      (1 - random_.unit() * 0x1p-40);
  return negative ? -size : size;
}

std::vector<double> Sampler::spread(std::size_t count) {
  const std::size_t corners = std::min<std::size_t>(
      count / 8, std::size_t{4} << std::min<std::size_t>(2 * ranges_.size(), 8));
  std::vector<double> inputs;
  for (std::size_t i = 0; i < count; ++i) {
    for (const Range& range : ranges_) {
      double value = 0;
      if (i < corners) {
        value = std::array{range.low, range.high, 0.0}.at(i < 3 ? i : random_.next() % 3);
      } else {
        const bool evenly = (i % 4 < 2 ? i : random_.next()) % 2 == 0;
        value = evenly ? std::lerp(range.low, range.high, random_.unit()) : by_magnitude(range);
      }
      inputs.push_back(within(range, value));
    }
  }
  return inputs;
}

std::vector<double> Sampler::tiny(std::size_t count, double least) {
  std::vector<double> inputs;
  const std::vector<double> usual = spread(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<double> row(usual.begin() + i * ranges_.size(),
                            usual.begin() + (i + 1) * ranges_.size());
    // The square of a fraction favours the larger magnitudes, at which fewer formulas underflow.
    const double depth = std::pow(random_.unit(), 2);
    for (std::size_t v = 0; v < row.size(); ++v) {
      const Range& range = ranges_[v];
      const double most = least_magnitude(range);
      const bool is_chosen = v == i % row.size() || random_.sign() < 0;
      if (range.low > 0 || range.high < 0 || most <= least || !is_chosen) continue;
      const double size =
          std::exp(std::lerp(std::log(most), std::log(least), depth)) * (1 - random_.unit() / 2);
      row[v] = std::clamp(range.high == 0 || row[v] < 0 ? -size : size, range.low, range.high);
    }
    if (is_tiny(row)) inputs.append_range(row);
  }
  return inputs;
}

bool Sampler::is_tiny(std::span<const double> inputs) const {
  return !std::equal(inputs.begin(), inputs.end(), ranges_.begin(),
                     [](double input, const Range& range) {
                       return input == 0 || std::abs(input) >= least_magnitude(range);
                     });
}

void Sampler::near(std::span<const double> centre, int round, std::size_t count,
                   std::vector<double>& inputs) {
  for (std::size_t i = 0; i < count; ++i) {
    const double reach =
        std::exp2(-std::lerp(2 * round + 2, std::min(6 * round + 14, 52), random_.unit()));
    for (std::size_t v = 0; v < ranges_.size(); ++v) {
      const double scale = std::min(std::max(std::abs(centre[v]), least_magnitude(ranges_[v])),
                                    ranges_[v].high - ranges_[v].low);
      inputs.push_back(within(ranges_[v], centre[v] + (2 * random_.unit() - 1) * reach * scale));
    }
  }
}

}  // namespace clprec
