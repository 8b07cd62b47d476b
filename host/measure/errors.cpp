#include "host/measure/errors.hpp"

#include <algorithm>

namespace clprec {
namespace {

/// A few thousand roundings in double, relative to the largest element. If only values below that
/// have the other sign, the output does not cross zero: they are zeros with a rounding error.
constexpr double noise_of_reference = 0x1p-40;

/// Both parts of a complex number count as one member, and have the size of that number.
const SyntaxNode* member_of(const Packing& packing, const PackedNumber& number) {
  return packing.is_complex ? nullptr : number.declaration;
}

double size_at(const Packing& packing, std::span<const double> values, std::size_t i) {
  return packing.is_complex && std::isfinite(values[i ^ 1]) ? std::hypot(values[i], values[i ^ 1])
                                                            : std::abs(values[i]);
}

}  // namespace

ErrorScale::ErrorScale(const Packing& packing, std::string_view reference, Measure measure,
                       const std::vector<bool>& left_out)
    : packing_(packing) {
  constexpr std::size_t sample_size = 4096;
  constexpr std::size_t items_at_once = 1 << 14;
  const std::size_t width = packing.numbers.size();
  // The lanes and elements of one member share their scale.
  struct Seen {
    /// The largest magnitude among its negative numbers, and among its positive ones.
    std::array<double, 2> largest{};
    std::size_t nonzero = 0;
    std::vector<double> sample;
  };
  std::map<const SyntaxNode*, Seen> seen;
  const std::size_t stride = (reference.size() / packing.bytes / sample_size) | 1;
  for (std::size_t at = 0; at < reference.size(); at += items_at_once * packing.bytes) {
    std::vector<double> values =
        packing.values_in(reference.substr(at, items_at_once * packing.bytes));
    for (std::size_t i = 0; !left_out.empty() && i < values.size(); ++i) {
      if (left_out[at / packing.bytes * width + i]) values[i] = 0;
    }
    for (std::size_t n = 0; n < width; ++n) {
      Seen& member = seen[member_of(packing, packing.numbers[n])];
      for (std::size_t i = n; i < values.size(); i += width) {
        nonfinite += std::isfinite(values[i]) ? 0 : 1;
        if (values[i] == 0 || !std::isfinite(values[i])) continue;
        has_digits = has_digits || packing.numbers[n].element->format != nullptr;
        const double size = size_at(packing, values, i);
        double& largest = member.largest.at(values[i] > 0 ? 1 : 0);
        largest = std::max(largest, size);
        if (member.nonzero++ % stride == 0) member.sample.push_back(size);
      }
    }
  }
  for (auto& [declaration, member] : seen) {
    if (member.sample.empty()) member.sample = {0};
    std::sort(member.sample.begin(), member.sample.end());
  }
  for (const PackedNumber& number : packing.numbers) {
    const Seen& member = seen[member_of(packing, number)];
    const double median = member.sample[(member.sample.size() - 1) / 2];
    // A value near a zero crossing has no relative accuracy in any type.
    const auto [of_lesser_sign, largest] = std::minmax(member.largest[0], member.largest[1]);
    const bool has_both_signs = measure == Measure::automatic && of_lesser_sign != 0;
    const bool crosses_zero = has_both_signs && of_lesser_sign > noise_of_reference * largest;
    const double least = measure == Measure::norm ? largest : crosses_zero ? median : 0;
    members_.push_back({number.element->format != nullptr, least, std::max(least, median),
                        has_both_signs ? noise_of_reference * largest : 0});
    has_near_zeros = has_near_zeros || (members_.back().is_real && has_both_signs && !crosses_zero);
    if (members_.back().is_real && relative_to != RelativeTo::median)
      relative_to = measure == Measure::norm ? RelativeTo::largest
                    : crosses_zero           ? RelativeTo::median
                                             : RelativeTo::element;
  }
}

double ErrorScale::size_of(std::span<const double> reference, std::size_t index) const {
  const Member& member = members_[index % members_.size()];
  const double own_size = size_at(packing_, reference, index);
  return std::max(own_size, own_size <= member.noise ? member.at_zero : member.least);
}

void ErrorScale::add(std::span<const double> got, std::span<const double> reference,
                     OutputError& error) const {
  error.numbers += got.size();
  error.norms.add(packing_, got, reference);
  for (std::size_t n = 0; n < members_.size(); ++n) {
    const Member member = members_[n];
    for (std::size_t i = n; i < got.size(); i += members_.size()) {
      if (got[i] == reference[i] || same_value(got[i], reference[i])) continue;
      const double size = size_of(reference, i);
      double relative = member.is_real ? relative_distance(got[i], reference[i], size) : 1;
      if (packing_.is_complex)
        relative = std::hypot(relative, relative_distance(got[i ^ 1], reference[i ^ 1], size));
      member.is_real ? void(error.worst = std::max(error.worst, relative)) : void(++error.changed);
      if (!member.is_real) {
        const bool is_long = packing_.numbers[n].element->bytes == sizeof(std::int64_t);
        error.as_fixed_point =
            std::max(error.as_fixed_point,
                     is_long ? relative_distance(got[i], reference[i], size) : infinity);
      }
      const double counted = counted_error(relative);
      error.squares += counted * counted;
    }
  }
}

}  // namespace clprec
