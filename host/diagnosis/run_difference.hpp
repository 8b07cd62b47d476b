// How two runs of a user's kernel differ, output by output.
#pragma once

#include "host/diagnosis/user_kernel.hpp"
#include "host/measure/differences.hpp"

namespace clprec {

struct OutputDifference {
  /// The place of the output's parameter.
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

/// The norm-wise difference between repeats, for each output that has one.
using RepeatNoise = std::map<std::size_t, double>;

struct RunDifference {
  /// The outputs that differ, if only in the sign of a zero. The gravest is first.
  std::vector<OutputDifference> outputs{};

  bool differs() const { return !outputs.empty(); }
  bool exceeds_tolerance() const;
  bool is_gross() const;
  bool is_small() const;
  bool is_milder_than(const RunDifference& other) const;
  /// Of the gravest output.
  std::string text() const;

  /// The outputs that differ by far more than repeats do.
  RunDifference beyond(const RepeatNoise& noise) const;
  /// Keeps the graver difference of each output.
  void absorb(const RunDifference& other);
};

/// Outputs with a part for each work-group, if their sizes differ, are compared by their sum; or by
/// their maximum or minimum, if only that agrees.
RunDifference difference_between(const KernelRun& a, const KernelRun& b,
                                 CompareTolerance allowance = {});

}  // namespace clprec
