#include "reference/inputs/literals.hpp"

#include "reference/inputs/random.hpp"

namespace clprec {

std::vector<ArgumentBits> choose_literals(const Rules& rules, const InputSet& inputs, int width,
                                          std::uint64_t seed) {
  const std::size_t step = rules.function.spelling.inputs_per_call(width);
  // A call with a scalar operand may stand alone in a whole run.
  const std::size_t stride = std::max(step, inputs.repeats());
  const bool few = inputs.size() <= literal_count * inputs.repeats();
  const std::uint64_t pool = few || inputs.hard_count() == 0 ? inputs.size() : inputs.hard_count();
  const std::uint64_t calls = (pool + stride - 1) / stride;
  // Zeros, ones, halves, twos, infinities and NaNs come first in each argument.
  const std::uint64_t plain = few ? calls : 12 / step;
  const auto defined = [&rules](const ArgumentBits& bits) {
    return rules.bound_at(rules.call(rules.decode_arguments(bits))).form != Bound::Form::absent;
  };
  Random random(seed);
  std::vector<ArgumentBits> chosen;
  std::vector<ArgumentBits> call(step);
  for (std::uint64_t tried = 0;
       few ? tried < calls : chosen.size() < literal_count && tried < 100 * literal_count;
       ++tried) {
    const std::uint64_t first = stride * (tried < plain ? tried : random.next() % calls);
    for (std::size_t lane = 0; lane < step; ++lane) call[lane] = inputs.at(first + lane);
    const auto stand_in = std::find_if(call.begin(), call.end(), defined);
    for (std::size_t lane = 0; stand_in != call.end() && lane < step; ++lane)
      chosen.push_back(defined(call[lane]) ? call[lane] : *stand_in);
  }
  return chosen.empty() ? call : chosen;
}

}  // namespace clprec
