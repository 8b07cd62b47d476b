#include "reference/inputs/literals.hpp"

#include "reference/inputs/random.hpp"

namespace clprec {

std::vector<ArgumentBits> choose_literals(const Rules& rules, const InputSet& inputs, int width,
                                          std::uint64_t seed) {
  const std::size_t step = rules.function.spelling.inputs_per_call(width);
  const std::uint64_t calls =
      (std::max<std::uint64_t>(inputs.hard_count(),
                               std::min<std::uint64_t>(inputs.size(), granule / 8)) +
       step - 1) /
      step;
  const bool few = inputs.size() <= literal_count;
  // Zeros, ones, halves, twos, infinities and NaNs come first in each argument.
  const std::uint64_t plain = few ? calls : 12 / step;
  Random random(seed);
  std::vector<ArgumentBits> chosen;
  std::vector<ArgumentBits> call;
  for (std::uint64_t tried = 0;
       chosen.size() < literal_count && tried < (few ? calls : 100 * literal_count); ++tried) {
    const std::uint64_t first = step * (tried < plain ? tried : random.next() % calls);
    call.clear();
    for (std::size_t lane = 0; lane < step; ++lane) call.push_back(inputs.at(first + lane));
    const auto defined = [&rules](const ArgumentBits& bits) {
      return rules.bound_at(rules.call(rules.decode_arguments(bits))).form != Bound::Form::absent;
    };
    if (std::all_of(call.begin(), call.end(), defined))
      chosen.insert(chosen.end(), call.begin(), call.end());
  }
  return chosen.empty() ? call : chosen;
}

}  // namespace clprec
