// How two runs of a user's kernel differ, output by output.
#pragma once

#include "host/diagnosis/user_kernel.hpp"
#include "host/measure/differences.hpp"

namespace clprec {

struct OutputDifference {
  /// The index of the output's parameter.
  std::size_t place = 0;
  /// Such as "y", or "the sum of y".
  std::string name;
  /// Null for integers.
  const Format* format = nullptr;
  Differences differences;

  /// The difference is no larger than a few dozen roundings make.
  bool is_small() const;
  /// The element that differs most, or else the first zero whose sign differs.
  Mismatch worst_element() const;
  std::string text() const;
};

/// The norm-wise difference between repeated runs, keyed by the index of the output's parameter.
/// Outputs that never differ are absent.
using RepeatNoise = std::map<std::size_t, double>;

/// A change counts only if it is this many times what chance could make of it, as between repeats.
inline constexpr double noise_margin = 8;

struct RunDifference {
  /// The outputs that differ, if only in the sign of a zero. The worst is first.
  std::vector<OutputDifference> outputs{};

  bool differs() const { return !outputs.empty(); }
  bool exceeds_tolerance() const;
  bool is_gross() const;
  bool is_small() const;
  bool is_milder_than(const RunDifference& other) const;
  /// Describes the worst output's difference.
  std::string text() const;

  /// The outputs that differ by far more than repeats do.
  RunDifference beyond(const RepeatNoise& noise) const;
  /// Merges `other` into this, keeping the worse difference of each output.
  void absorb(const RunDifference& other);
};

/// Compares two runs. An output with one part for each work-group can have another size in each. It
/// is then compared by its sum, or by its maximum or minimum if only that agrees.
RunDifference difference_between(const KernelRun& a, const KernelRun& b,
                                 CompareTolerance allowance = {});

}  // namespace clprec
