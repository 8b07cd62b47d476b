#include "host/diagnosis/run_difference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/measure/value_text.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

Numbers numbers_of(const KernelOutput& output) {
  Numbers numbers;
  numbers.add_elements(*output.element, output.content);
  return numbers;
}

/// The sum, maximum and minimum, computed as a host would finish a reduction: in order, and in the
/// output's type.
std::map<std::string, Numbers> reductions_of(const Numbers& numbers, const Element& element) {
  std::map<std::string, Numbers> found;
  if (element.format != nullptr) {
    double sum = 0;
    for (const double value : numbers.values) sum = nearest_in(*element.format, sum + value);
    const auto [least, most] = std::minmax_element(numbers.values.begin(), numbers.values.end());
    return {{"sum", {{sum}}}, {"maximum", {{*most}}}, {"minimum", {{*least}}}};
  }
  std::uint64_t sum = 0;  // It wraps, as the kernel's own sums do.
  WideInteger least = numbers.integer(0);
  WideInteger most = least;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    sum += static_cast<std::uint64_t>(numbers.integer(i));
    least = std::min(least, numbers.integer(i));
    most = std::max(most, numbers.integer(i));
  }
  found["sum"].add_elements(
      element, {reinterpret_cast<const char*>(&sum), static_cast<std::size_t>(element.bytes)});
  found["maximum"].add_integer(most);
  found["minimum"].add_integer(least);
  return found;
}

Differences differences_of(const Numbers& x, const Numbers& y, const Format* format,
                           const KernelRun& run, CompareTolerance allowance) {
  DifferenceCounter counter(format, allowance);
  counter.add(x, y);
  Differences found = counter.result();
  // If there are far fewer outputs than inputs, the outputs are probably sums. The rounding of a
  // sum scales with its terms, even if they cancel, so a difference of that size is not called
  // gross.
  if (format != nullptr && found.differing != 0 && found.special == 0 &&
      16 * x.size() <= run.inputs &&
      found.max_absolute <= run.input_size * pow2(2 - format->precision) && found.is_gross())
    found.pattern = Pattern::unknown;
  return found;
}

OutputDifference output_difference(std::size_t place, const KernelOutput& ours,
                                   const KernelOutput& theirs, const KernelRun& run,
                                   CompareTolerance allowance) {
  const Numbers x = numbers_of(ours);
  const Numbers y = numbers_of(theirs);
  const Element& element = *(ours.element->bytes < theirs.element->bytes ? ours : theirs).element;
  if (x.size() == y.size())
    return {place, ours.name, element.format, differences_of(x, y, element.format, run, allowance)};
  const auto first = reductions_of(x, element);
  const auto second = reductions_of(y, element);
  const auto by = [&](const char* way) {
    OutputDifference found{
        place, fmt::format("the {} of {}", way, ours.name), element.format,
        differences_of(first.at(way), second.at(way), element.format, run, allowance)};
    // A zero's sign here would come from this reduction, not the kernel.
    found.differences.zero_signs = 0;
    return found;
  };
  const bool is_no_sum = by("sum").differences.is_gross();
  return by(is_no_sum && by("maximum").differences.differing == 0   ? "maximum"
            : is_no_sum && by("minimum").differences.differing == 0 ? "minimum"
                                                                    : "sum");
}

bool is_graver(const OutputDifference& a, const OutputDifference& b) {
  const auto gravity = [](const Differences& d) {
    return std::tuple(d.mismatches != 0, d.is_gross(), d.differing != 0, d.special != 0, d.max_ulp);
  };
  return gravity(a.differences) > gravity(b.differences);
}

}  // namespace

bool OutputDifference::is_small() const {
  const Differences& d = differences;
  return format != nullptr && d.differing != 0 && !d.is_gross() && d.pattern != Pattern::zeroed &&
         d.normwise <= pow2(6 - format->precision);
}

Mismatch OutputDifference::worst_element() const {
  return differences.worst.empty() ? differences.first_zero_sign : differences.worst[0];
}

std::string OutputDifference::text() const {
  const Differences& d = differences;
  const std::string count = fmt::format("in {}, {} of {}", name,
                                        with_commas(d.differing != 0 ? d.differing : d.zero_signs),
                                        with_commas(d.elements));
  if (d.differing == 0) return count + " differ only in the sign of a zero";
  if (d.elements == 1) {
    const Mismatch one = worst_element();
    return fmt::format("{} is {} against {}{}", name, value_text(format, one.a, one.a_remainder),
                       value_text(format, one.b, one.b_remainder),
                       format != nullptr && d.special == 0
                           ? fmt::format(", {} ulp apart", ulp_text(one.ulp, 0))
                           : "");
  }
  if (format == nullptr) return count + " integers change";
  if (d.special == d.differing) return count + " differ, by a NaN or an infinity";
  return fmt::format("{} differ, by up to {} ulp ({:.1e} norm-wise){}", count,
                     ulp_text(d.max_ulp, 0), d.normwise,
                     d.special != 0 ? ", or by a NaN or an infinity" : "");
}

bool RunDifference::exceeds_tolerance() const {
  return differs() && outputs[0].differences.mismatches != 0;
}

bool RunDifference::is_gross() const {
  return std::any_of(outputs.begin(), outputs.end(),
                     [](const OutputDifference& o) { return o.differences.is_gross(); });
}

bool RunDifference::is_small() const {
  return std::all_of(outputs.begin(), outputs.end(),
                     [](const OutputDifference& o) { return o.is_small(); });
}

bool RunDifference::is_milder_than(const RunDifference& other) const {
  return other.differs() && (!differs() || is_graver(other.outputs[0], outputs[0]));
}

std::string RunDifference::text() const {
  if (!differs()) return "identical";
  return outputs[0].text() +
         (outputs.size() > 1 ? fmt::format("; {} too", counted(outputs.size() - 1, "more output"))
                             : "");
}

RunDifference RunDifference::beyond(const RepeatNoise& noise) const {
  RunDifference rest = *this;
  std::erase_if(rest.outputs, [&noise](const OutputDifference& output) {
    const Differences& d = output.differences;
    return noise.contains(output.place) && d.special == 0 &&
           d.normwise <= noise_margin * noise.at(output.place);
  });
  return rest;
}

void RunDifference::absorb(const RunDifference& other) {
  for (const OutputDifference& added : other.outputs) {
    const auto known =
        std::find_if(outputs.begin(), outputs.end(),
                     [&added](const OutputDifference& o) { return o.place == added.place; });
    if (known == outputs.end()) {
      outputs.push_back(added);
      continue;
    }
    const double max_absolute =
        std::max(known->differences.max_absolute, added.differences.max_absolute);
    if (is_graver(added, *known)) *known = added;
    known->differences.max_absolute = max_absolute;
  }
  std::stable_sort(outputs.begin(), outputs.end(), is_graver);
}

RunDifference difference_between(const KernelRun& a, const KernelRun& b,
                                 CompareTolerance allowance) {
  RunDifference all;
  for (const auto& [place, ours] : a.outputs) {
    const KernelOutput& theirs = b.outputs.at(place);
    if (!(ours.is_written || theirs.is_written) || theirs.content == ours.content) continue;
    const OutputDifference found = output_difference(place, ours, theirs, a, allowance);
    if (found.differences.differing + found.differences.zero_signs != 0) all.absorb({{found}});
  }
  return all;
}

}  // namespace clprec
