// The tolerance that the differences seen would justify.
#include <algorithm>

#include "host/diagnosis/diagnosis.hpp"
#include "host/measure/value_text.hpp"

namespace clprec {
namespace {

/// Gathers the differences that a tolerance must cover. It suggests no tolerance that admits errors
/// in more than half the digits, since that would pass a wrong result.
class LargestDifference {
 public:
  void cover(const OutputDifference& output) {
    const Differences& d = output.differences;
    if (d.differing == 0) return;
    is_gross_ = is_gross_ || d.is_gross() || output.format == nullptr;
    if (is_gross_) return;
    ulp_ = std::max(ulp_, d.max_ulp);
    absolute_ = std::max(absolute_, d.max_absolute);
    const double half_digits = pow2(output.format->precision / 2);
    most_ulp_ = std::min(most_ulp_, half_digits);
    // A single output may be a sum whose terms cancel. Its own size then sets no limit on its
    // error.
    if (d.elements > 1) most_absolute_ = std::min(most_absolute_, d.typical_size / half_digits);
  }

  /// Random rounding moves results as far as another machine's rounding may.
  void cover(const OutputFinding& output) {
    const Spread& spread = output.spread.value();
    OutputDifference moved{.name = output.name, .format = spread.format, .differences = {}};
    moved.differences.differing = spread.absolute > 0 ? 1 : 0;
    moved.differences.elements = output.error.numbers;
    moved.differences.max_ulp = std::ceil(spread.ulps);
    moved.differences.max_absolute = spread.absolute;
    moved.differences.typical_size =
        static_cast<double>(output.error.norms.size() / std::sqrt(output.error.numbers));
    is_gross_ = is_gross_ || spread.absolute == infinity;
    cover(moved);
  }

  std::optional<CompareTolerance> doubled() const {
    if (is_gross_) return std::nullopt;
    // Near zero, a distance in ulps has no limit. Among magnitudes that vary widely, an absolute
    // tolerance checks only the largest.
    if (ulp_ > 64 && absolute_ <= most_absolute_)
      return CompareTolerance{.atol = at_least(2 * absolute_)};
    return ulp_ <= std::max(most_ulp_, 64.0) ? std::optional(CompareTolerance{.ulp = 2 * ulp_})
                                             : std::nullopt;
  }

 private:
  bool is_gross_ = false;
  double ulp_ = 0;
  double absolute_ = 0;
  double most_ulp_ = infinity;
  double most_absolute_ = infinity;
};

}  // namespace

void justify_tolerances(Diagnosis& diagnosis) {
  std::vector<DifferenceCause> legal = diagnosis.causes;
  for (const DifferenceCause& sensitivity : diagnosis.sensitivities) {
    if (std::any_of(switches.begin(), switches.end(),
                    [&](const BuildSwitch& s) { return s.is_legal && s.kind == sensitivity.kind; }))
      legal.push_back(sensitivity);
  }
  LargestDifference all;
  std::map<std::size_t, LargestDifference> by_output;
  for (const DifferenceCause& cause : legal) {
    if (cause.bars_tolerance) return;
    for (const OutputDifference& output : cause.difference.outputs) {
      all.cover(output);
      by_output[output.place].cover(output);
    }
  }
  for (const auto& [place, output] : diagnosis.outputs) {
    for (const OutputFinding& found : diagnosis.precision.outputs) {
      if (found.name != output.name || !found.spread) continue;
      all.cover(found);
      by_output[place].cover(found);
    }
  }
  for (auto& [place, output] : diagnosis.outputs) output.tolerance = by_output[place].doubled();
  diagnosis.tolerance = all.doubled();
}

}  // namespace clprec
