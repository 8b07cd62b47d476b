#include "host/measure/errors.hpp"

#include <algorithm>

namespace clprec {
namespace {

/// Keeps one wrong infinity from drowning all other errors in a sum of squares.
constexpr double largest_counted_error = 1e6;

}  // namespace

ErrorScale::ErrorScale(const Packing& packing, std::string_view reference, Measure measure)
    : packing_(packing) {
  constexpr std::size_t sample_size = 4096;
  constexpr std::size_t items_at_once = 1 << 14;
  const std::size_t width = packing.numbers.size();
  // The lanes and elements of one member share their scale.
  struct Seen {
    bool is_positive = false, is_negative = false;
    double largest = 0;
    std::size_t nonzero = 0;
    std::vector<double> sample;
  };
  std::map<const SyntaxNode*, Seen> seen;
  const std::size_t stride = (reference.size() / packing.bytes / sample_size) | 1;
  for (std::size_t at = 0; at < reference.size(); at += items_at_once * packing.bytes) {
    const std::vector<double> values =
        packing.values_in(reference.substr(at, items_at_once * packing.bytes));
    for (std::size_t n = 0; n < width; ++n) {
      Seen& member = seen[packing.numbers[n].declaration];
      for (std::size_t i = n; i < values.size(); i += width) {
        nonfinite += std::isfinite(values[i]) ? 0 : 1;
        if (values[i] == 0 || !std::isfinite(values[i])) continue;
        has_digits = has_digits || packing.numbers[n].element->format != nullptr;
        (values[i] > 0 ? member.is_positive : member.is_negative) = true;
        member.largest = std::max(member.largest, std::abs(values[i]));
        if (member.nonzero++ % stride == 0) member.sample.push_back(std::abs(values[i]));
      }
    }
  }
  for (auto& [declaration, member] : seen) {
    if (member.sample.empty()) member.sample = {0};
    std::sort(member.sample.begin(), member.sample.end());
  }
  for (const PackedNumber& number : packing.numbers) {
    const Seen& member = seen[number.declaration];
    const double median = member.sample[(member.sample.size() - 1) / 2];
    // A value near a zero crossing has no relative accuracy in any type.
    const bool crosses_zero =
        measure == Measure::automatic && member.is_positive && member.is_negative;
    const double least = measure == Measure::norm ? member.largest : crosses_zero ? median : 0;
    members_.push_back({number.element->format != nullptr, least, std::max(least, median)});
    if (members_.back().is_real && relative_to != RelativeTo::median)
      relative_to = measure == Measure::norm ? RelativeTo::largest
                    : crosses_zero           ? RelativeTo::median
                                             : RelativeTo::element;
  }
}

void ErrorScale::add(std::span<const double> got, std::span<const double> reference,
                     OutputError& error) const {
  error.numbers += got.size();
  error.norms.add(packing_, got, reference);
  for (std::size_t n = 0; n < members_.size(); ++n) {
    const Member member = members_[n];
    for (std::size_t i = n; i < got.size(); i += members_.size()) {
      if (got[i] == reference[i] || same_value(got[i], reference[i])) continue;
      const double size =
          reference[i] == 0 ? member.at_zero : std::max(std::abs(reference[i]), member.least);
      const double relative = member.is_real ? relative_distance(got[i], reference[i], size) : 1;
      member.is_real ? void(error.worst = std::max(error.worst, relative)) : void(++error.changed);
      const double counted = std::min(relative, largest_counted_error);
      error.squares += counted * counted;
    }
  }
}

}  // namespace clprec
