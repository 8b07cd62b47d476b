// The inputs of a formula, with its exact value at each.
#pragma once

#include <functional>

#include "reference/formula/exact_formula.hpp"
#include "reference/inputs/given.hpp"
#include "reference/inputs/random.hpp"

namespace clprec {

struct Samples {
  std::size_t variables = 0;
  /// One row of `variables` values for each sample.
  std::vector<double> inputs{};
  std::vector<FormulaTruth> truths{};

  std::size_t size() const { return truths.size(); }
  std::span<const double> row(std::size_t i) const {
    return std::span(inputs).subspan(i * variables, variables);
  }
};

/// Works out the exact values, on every core.
Samples samples_at(const Formula& formula, std::vector<double> inputs);

/// Bisects between two rows of inputs, where `holds` is true for the first and false for the
/// second. Returns two adjacent rows of which the same is true.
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

  /// Draws `count` rows: first the ranges' ends and zeros, and then values that are uniform or
  /// log-uniform.
  std::vector<double> spread(std::size_t count);

  /// Appends `count` rows near `centre` to `inputs`. A later `round` draws them closer.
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
