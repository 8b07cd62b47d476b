#include "host/precision/low_parts.hpp"

#include <algorithm>

#include "host/precision/study.hpp"

namespace clprec {
namespace {

constexpr std::array<LowParts::Pairing, 4> possible_pairings{{{-1, 1}, {-1, -1}, {1, 1}, {1, -1}}};

/// The index in `values` of the high part of the low part `low`, if the pairing gives it one.
std::optional<std::size_t> high_part_of(const std::vector<bool>& mask, std::size_t first,
                                        std::span<const double> values, std::size_t low,
                                        int partner) {
  const std::size_t high = low + partner;
  const bool fits = partner != 0 && high < values.size() && !mask[first + high] &&
                    std::abs(values[low]) < std::abs(values[high]);
  return fits ? std::optional(high) : std::nullopt;
}

/// How much nearer to the reference the high parts come when their low parts are added so.
double gain_of(const LowParts::Pairing& pairing, const std::vector<bool>& mask, std::size_t first,
               std::span<const double> got, std::span<const double> reference) {
  double gain = 0;
  for (std::size_t low = 0; low < got.size(); ++low) {
    const auto high =
        mask[first + low] ? high_part_of(mask, first, got, low, pairing.partner) : std::nullopt;
    if (!high || !are_finite(got[*high], reference[*high])) continue;
    const double error = (got[*high] - reference[*high]) / got[*high];
    gain +=
        std::abs(error) - std::abs(error + pairing.sign * (got[low] - reference[low]) / got[*high]);
  }
  return gain;
}

}  // namespace

void LowParts::fold(std::size_t step, std::size_t output, std::size_t first,
                    std::span<double> values) const {
  const std::vector<bool>& mask = masks.at(step);
  const auto [partner, sign] = pairings.at(output);
  for (std::size_t low = 0; low < values.size(); ++low) {
    if (!mask[first + low] || !std::isfinite(values[low])) continue;
    if (const auto high = high_part_of(mask, first, values, low, partner))
      values[*high] += sign * values[low];
    values[low] = 0;
  }
}

LowParts find_low_parts(const Study& study) {
  const PrecisionModel& model = study.model;
  LowParts found;
  for (const bool is_rounded : {true, false}) {
    const SiteChoice without_recovery = [is_rounded](std::size_t /*program*/, const Site& site) {
      return (is_rounded ? mode_for(*site.format, *site.format) : 0) |
             (site.recovers_error ? zero_bit : 0);
    };
    study.run(model.rewritten(without_recovery),
              [&](const Study::Read& read, std::size_t first, auto got, auto /*reference*/) {
                std::vector<bool>& mask = found.masks[read.step];
                mask.resize(std::max(mask.size(), first + got.size()), true);
                const std::vector<PackedNumber>& numbers = read.native->numbers;
                for (std::size_t i = 0; i < got.size(); ++i) {
                  if (got[i] != 0 || numbers[i % numbers.size()].element->format == nullptr)
                    mask[first + i] = false;
                }
              });
  }
  std::map<std::size_t, std::array<double, possible_pairings.size()>> gains;
  study.run(model.simulated({}), [&](const Study::Read& read, std::size_t first, auto got,
                                     auto reference) {
    std::vector<bool>& mask = found.masks[read.step];
    bool has_low_part = false;
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (got[i] == 0 && reference[i] == 0) mask[first + i] = false;
      has_low_part = has_low_part || mask[first + i];
    }
    for (std::size_t p = 0; has_low_part && p < possible_pairings.size(); ++p)
      gains[read.output].at(p) += gain_of(possible_pairings.at(p), mask, first, got, reference);
  });
  std::erase_if(found.masks,
                [](const auto& entry) { return !std::ranges::contains(entry.second, true); });
  for (const auto& [output, of_pairings] : gains) {
    const auto* best = std::max_element(of_pairings.begin(), of_pairings.end());
    found.pairings[output] =
        *best > 0 ? possible_pairings.at(best - of_pairings.begin()) : LowParts::Pairing();
  }
  return found;
}

}  // namespace clprec
