// Tells whether a choice of types meets a tolerance only because its roundings happen to cancel.
#pragma once

#include "host/precision/study.hpp"

namespace clprec {

/// What a plan has shown on draws of all its inputs to which it was not fitted.
struct FreshEvidence {
  std::size_t draws = 0;
  double largest_error = 0;
};

inline constexpr const char* luck_is_untested =
    "The code crashes or hangs with random rounding, so the answer was not tested for luck.";

class LuckTest {
 public:
  /// `usual_seconds` is how long the code has taken to run with random rounding in double.
  LuckTest(const Study& study, double tolerance, double usual_seconds);

  /// Estimates the largest error with the types of `plan`, from runs with random rounding. Each
  /// call takes new seeds, so that a search cannot fit its plan to those that then check it. Zero
  /// once `has_failed`, or if `fresh` rules out luck by itself.
  double error_without_luck(const TypePlan& plan, FreshEvidence fresh = {});
  /// Whether a run has crashed or hung, as when a loop ends only under rounding to nearest.
  bool has_failed() const { return has_failed_; }

 private:
  double estimate(const TypePlan& plan, FreshEvidence fresh);

  const Study& study_;
  double tolerance_;
  double deadline_;
  /// Whether the code compares numbers or rounds them to integers.
  bool has_jumps_;
  std::uint32_t last_seed_ = 0;
  bool has_failed_ = false;
};

}  // namespace clprec
