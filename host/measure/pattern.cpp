#include "host/measure/pattern.hpp"

#include <fmt/format.h>

#include <numeric>

#include "host/support/terminal.hpp"

namespace clprec {
namespace {

/// Whether `count` of `total` is too far from half for chance: by five standard deviations, and by
/// enough to matter, since in millions of elements any slight lean is significant.
bool leans(std::uint64_t count, std::uint64_t total, double least_share) {
  const double excess = std::abs(2 * static_cast<double>(count) - static_cast<double>(total));
  return excess > 5 * std::sqrt(static_cast<double>(total)) &&
         excess >= (2 * least_share - 1) * static_cast<double>(total);
}

class PatternFinder {
 public:
  PatternFinder(const PatternFacts& facts, const SizeCounts& sizes, const Format* format,
                Resolution resolution)
      : facts_(facts),
        finite_(facts.differing - facts.special),
        few_(std::max<std::uint64_t>(facts.elements / 20, facts.elements >= 4 ? 1 : 0)),
        is_real_(format != nullptr),
        resolution_(resolution),
        printed_bits_(resolution.relative != 0 ? -std::ilogb(resolution.relative)
                                               : SizeCounts::relative_sizes),
        full_precision_(is_real_ ? format->precision : 0),
        precision_(std::min(full_precision_, printed_bits_ + 4)) {
    gather(sizes);
  }

  PatternFinding find() const {
    PatternFinding found{.outliers = outliers()};
    // Most elements may be nothing but rounding, as off the diagonal of a computed identity matrix.
    const bool is_mostly_tiny =
        is_real_ && found.outliers > few_ && facts_.normwise < pow2(4 - precision_);
    if (is_mostly_tiny) found.outliers = facts_.special;
    found.pattern = found.outliers > few_ ? Pattern::gross
                    : found.outliers != 0 ? Pattern::outliers
                                          : Pattern::unknown;
    const std::string bias = bias_text(is_mostly_tiny);
    for (const auto& [pattern, text] : {std::pair{Pattern::zeroed, zeros_text()},
                                        {Pattern::biased, bias},
                                        {Pattern::structured, places_text()},
                                        {Pattern::structured, bias.empty() ? runs_text() : ""}}) {
      if (text.empty()) continue;
      if (found.pattern == Pattern::unknown) found.pattern = pattern;
      found.remarks.push_back(text);
    }
    if (found.pattern != Pattern::zeroed && has_float_accuracy())
      return {Pattern::float_accuracy, 0, found.remarks};
    if (found.pattern == Pattern::unknown && has_size_of_rounding(is_mostly_tiny))
      found.pattern = Pattern::noise;
    return found;
  }

 private:
  /// Where terms cancel, an element is small but its rounding error is not. So each difference is
  /// measured against its element or the median element, whichever is larger.
  void gather(const SizeCounts& sizes) {
    constexpr int exponents = SizeCounts::exponents;
    constexpr int finest = SizeCounts::relative_sizes - 1;
    const int median = sizes.median_exponent();
    for (int i = 0; i < std::ssize(sizes.differences); ++i) {
      const std::uint64_t count = sizes.differences[i];
      if (count == 0) continue;
      const int relative = i / exponents;
      const int exponent = i % exponents;
      const bool is_printing = resolution_.absolute != 0 &&
                               exponent <= SizeCounts::exponent_of(resolution_.absolute) + 1;
      scaled_.at(is_printing ? finest : std::min(std::max(relative, median - exponent), finest)) +=
          count;
      printing_ += is_printing ? count : 0;
      wholly_wrong_ += relative <= 1 ? count : 0;
      const bool is_magnified = !is_printing && relative < precision_ - 8;
      magnified_ += is_magnified ? count : 0;
      int& largest = is_magnified ? largest_magnified_ : largest_plain_;
      largest = std::max(largest, exponent);
    }
  }

  /// Counts the differences in which half the digits are wrong, and any few that are over 64 times
  /// as large as all the others.
  std::uint64_t outliers() const {
    if (!is_real_) return facts_.differing;
    int first_fine =
        std::clamp(std::min(precision_ / 2, printed_bits_ - 2), 1, SizeCounts::relative_sizes);
    std::uint64_t above = 0;
    for (int s = 0, last = -1; s <= precision_ && above <= few_; above += scaled_.at(s++)) {
      if (last >= 0 && s - last > 6) first_fine = std::max(first_fine, last + 1);
      if (scaled_.at(s) != 0) last = s;
    }
    return std::accumulate(scaled_.begin(), scaled_.begin() + first_fine, facts_.special);
  }

  /// Whether doubles differ as floats do: the largest difference is from a sixteenth of float's
  /// roundoff to 256 roundoffs, and more than a few differences are over 1/256 of one.
  bool has_float_accuracy() const {
    const int bits = binary32.precision;
    if (!resolution_.may_come_from_float || resolution_.is_whole || facts_.special != 0 ||
        precision_ <= bits + 8)
      return false;
    const auto over = [this](int s) {
      return std::accumulate(scaled_.begin(), scaled_.begin() + s + 1, std::uint64_t{0});
    };
    return over(bits - 8) == 0 && over(bits + 4) != 0 && over(bits + 8) > few_;
  }

  bool has_size_of_rounding(bool is_mostly_tiny) const {
    if (resolution_.is_whole) return false;
    if (printing_ == finite_) return true;
    if (finite_ < enough_differences) {
      const auto is_one_sided = [this](std::uint64_t count) {
        return finite_ >= 10 && count % finite_ == 0;
      };
      const int largest = static_cast<int>(
          std::find_if(scaled_.begin(), scaled_.end(), [](auto count) { return count != 0; }) -
          scaled_.begin());
      if (largest < precision_ - 4 || is_one_sided(facts_.above) || is_one_sided(facts_.larger))
        return false;
    }
    // Cancellation magnifies the relative error of some elements, but leaves its absolute size.
    const bool is_cancellation = largest_magnified_ <= largest_plain_ + 4 &&
                                 largest_magnified_ >= largest_plain_ - 10 &&
                                 (is_mostly_tiny || 4 * magnified_ <= facts_.elements);
    return facts_.normwise <= std::max(pow2(6 - full_precision_), 2 * resolution_.relative) &&
           (magnified_ == 0 || is_cancellation);
  }

  /// A sentence on elements that are zero in only one array, if they stand out. Cancellation gives
  /// a zero now and then, but more often some other value that is wholly wrong.
  std::string zeros_text() const {
    const std::size_t side = facts_.zeros[0] >= facts_.zeros[1] ? 0 : 1;
    const std::uint64_t count = facts_.zeros.at(side);
    const bool stands_out =
        count >= 4 ? 3 * count > 2 * wholly_wrong_ : count != 0 && count == finite_;
    if (!stands_out || facts_.zeroed_size.at(side) <= resolution_.absolute) return "";
    return fmt::format("{} is zero at {} where {} is not, and has magnitudes up to {:.3g}.",
                       "AB"[side], counted(count, "element"), "BA"[side],
                       facts_.zeroed_size.at(side));
  }

  /// A sentence on the differences' bias, if they have one. With `is_mostly_tiny`, bias away from
  /// zero is not tested, since any error makes an almost zero value larger.
  std::string bias_text(bool is_mostly_tiny) const {
    const auto majority = [this](std::uint64_t count) { return std::max(count, finite_ - count); };
    const bool is_scale = !is_mostly_tiny && majority(facts_.larger) >= majority(facts_.above);
    const std::uint64_t count = is_scale ? facts_.larger : facts_.above;
    if (!leans(count, finite_, 0.55)) return "";
    const bool is_more = 2 * count > finite_;
    return fmt::format(
        "The differences are biased: A is {} B at {} of the {} elements that differ.",
        is_scale ? (is_more ? "further from zero than" : "nearer to zero than")
                 : (is_more ? "above" : "below"),
        with_commas(majority(count)), with_commas(finite_));
  }

  std::string places_text() const {
    const bool is_strided = facts_.stride > 1 && finite_ >= enough_differences;
    const bool is_confined =
        finite_ >= 8 && (facts_.last - facts_.first + 1) * (finite_ < enough_differences ? 8 : 2) <=
                            facts_.elements;
    if (!is_strided && !is_confined) return "";
    return fmt::format("All lie from index {} to {}{}.", facts_.first, facts_.last,
                       is_strided ? fmt::format(", at multiples of {} apart", facts_.stride) : "");
  }

  std::string runs_text() const {
    if (finite_ == 0 || !leans(facts_.like_last, finite_ - 1, 0.65)) return "";
    return fmt::format(
        "Neighbouring differences are related: {:.0f}% have the sign of the one before.",
        100 * static_cast<double>(facts_.like_last) / static_cast<double>(finite_ - 1));
  }

  const PatternFacts& facts_;
  /// How many finite elements differ, and how many elements count as a few.
  std::uint64_t finite_;
  std::uint64_t few_;
  bool is_real_;
  Resolution resolution_;
  int printed_bits_;
  /// The format's precision in bits, and that precision limited by the digits that were printed.
  int full_precision_;
  int precision_;

  /// Entry s counts differences of about 2^-s of their element, or of the median element.
  std::array<std::uint64_t, SizeCounts::relative_sizes> scaled_{};
  /// How many differences are within the last printed decimal; how many are over half their
  /// element; and how many are over about 256 ulp.
  std::uint64_t printing_ = 0;
  std::uint64_t wholly_wrong_ = 0;
  std::uint64_t magnified_ = 0;
  /// The exponents of the largest difference of over 256 ulp, and of the largest other one.
  int largest_magnified_ = -SizeCounts::exponents;
  int largest_plain_ = -SizeCounts::exponents;
};

}  // namespace

int SizeCounts::median_exponent() const {
  const std::uint64_t counted =
      std::accumulate(magnitudes.begin() + 1, magnitudes.end() - 1, std::uint64_t{0});
  int median = 1;
  for (std::uint64_t below = 0; counted != 0 && 2 * (below += magnitudes[median]) < counted;)
    ++median;
  return median;
}

PatternFinding find_pattern(const PatternFacts& facts, const SizeCounts& sizes,
                            const Format* format, Resolution resolution) {
  return facts.differing == 0 ? PatternFinding{}
                              : PatternFinder(facts, sizes, format, resolution).find();
}

}  // namespace clprec
