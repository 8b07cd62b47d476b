// The inputs of a formula, with its exact value at each.
#pragma once

#include <functional>

#include "reference/formula/exact_formula.hpp"
#include "reference/inputs/given.hpp"
#include "reference/inputs/random.hpp"

namespace clprec {

struct Samples {
  std::size_t variables = 0;
  /// A row of `variables` for each sample.
  std::vector<double> inputs{};
  std::vector<FormulaTruth> truths{};

  std::size_t size() const { return truths.size(); }
  std::span<const double> row(std::size_t i) const {
    return std::span(inputs).subspan(i * variables, variables);
  }
};

/// Works out the exact values, on every core.
Samples samples_at(const Formula& formula, std::vector<double> inputs);

/// Narrows two rows of inputs, of which `holds` is true only for the first, to two such rows that
/// are next to each other.
std::array<std::vector<double>, 2> bisect(
    std::span<const double> first, std::span<const double> second,
    const std::function<bool(std::span<const double>)>& holds);

/// Draws inputs from a range for each variable.
class Sampler {
 public:
  /// The round of `near` whose inputs lie within a float's roundoff of their centre.
  static constexpr int within_float_roundoff = 11;

  /// The smallest nonzero magnitude that `spread` and `near` draw. Without a limit, every type
  /// would underflow on a range that holds zero.
  static double least_magnitude(const Range& range);

  Sampler(std::vector<Range> ranges, std::uint64_t seed)
      : ranges_(std::move(ranges)), random_(seed) {}

  /// The corners and zeros, and then inputs spread evenly and by magnitude.
  std::vector<double> spread(std::size_t count);

  /// Adds `count` inputs near `centre` to `inputs`, the nearer the later the `round`.
  void near(std::span<const double> centre, int round, std::size_t count,
            std::vector<double>& inputs);

  /// Inputs with magnitudes from `least` up to `least_magnitude`, in one or more of the variables
  /// whose ranges hold zero. Empty if there are none.
  std::vector<double> tiny(std::size_t count, double least);

  /// Whether some input is below `least_magnitude`, and not zero.
  bool is_tiny(std::span<const double> inputs) const;

 private:
  double by_magnitude(const Range& range);

  std::vector<Range> ranges_;
  Random random_;
};

}  // namespace clprec
