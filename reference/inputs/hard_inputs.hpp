// Collects the hard inputs of one function in one format.
#pragma once

#include "reference/inputs/random.hpp"
#include "reference/spec/rules.hpp"

namespace clprec {

/// Families may use IEEE 754 arithmetic and MPFR, but no approximate routine of the C library:
/// every host must make the same inputs.
class HardInputs {
 public:
  HardInputs(const Function& function, const Format& type, std::uint64_t seed)
      : format(function.operand_format(type)), rules(function, type, {}), random(seed) {}

  /// The format of the arguments.
  const Format& format;
  const Rules rules;
  Random random;
  std::vector<ArgumentBits> inputs;

  /// Rounds each argument to its type.
  void add(const Arguments& values) {
    ArgumentBits bits{};
    for (std::size_t i = 0; i < rules.function.arguments.size(); ++i) {
      const Kind kind = rules.function.arguments[i];
      bits[i] = encode(kind, format, is_integral(kind) ? values[i] : format.round(values[i]));
    }
    inputs.push_back(bits);
  }

  void add(double x, double y = 0, double z = 0) { add(Arguments{x, y, z}); }

  /// x and `radius` neighbours on each side.
  void add_around(double x, int radius, double y = 0) {
    for (int i = -radius; i <= radius; ++i) add(step(x, i), y);
  }

  double step(double x, std::int64_t steps) const { return format.step(format.round(x), steps); }

  /// x, moved by at most `radius` places.
  double jitter(double x, int radius) { return step(x, random.between(-radius, radius)); }

  /// A random positive value in the binade of 2^exponent.
  double positive(int exponent) { return format.decode(random.magnitude(format, exponent)); }

  /// A random value of either sign, with an exponent from `least` to `most`.
  double any(int least, int most) {
    const double sign = random.sign();
    return sign * positive(random.between(least, most));
  }

  double any() { return any(format.least_ulp_exponent(), format.emax); }
};

}  // namespace clprec
