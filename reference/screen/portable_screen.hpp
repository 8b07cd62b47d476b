// The portable screen: the code of kernels/screen, which runs on a device too, as the host uses it.
#pragma once

#include "reference/screen/estimators.hpp"
#include "reference/spec/verdict.hpp"

namespace clprec {

/// The screen's estimator, compiled for the active instruction set. The screen must have one.
const portable::Estimator& estimator(const Screen& screen);

/// The enclosure that an estimate of a real output stands for.
Position enclose_estimate(const Format& format, const portable::Estimate& estimate);

using Estimates = std::array<portable::Estimate, 2>;

/// Whether no error that an outcome leaves possible has a higher rank.
inline bool cannot_be_worst(const portable::Outcome& outcome, double rank) {
  return outcome.error == infinity || portable::error_rank(outcome.error + outcome.slack) <= rank;
}

/// The estimates and the verdict of kernels/screen, under one set of rules.
class PortableScreen {
 public:
  /// Why it cannot judge by these rules. Empty if it can.
  static std::string_view why_inapplicable(const Rules& rules);

  explicit PortableScreen(const Rules& rules);

  bool is_wide() const {
    return !rules_.format.narrow() || rules_.function.outputs[0].screen.cancels;
  }
  const portable::Ruleset& ruleset() const { return ruleset_; }
  const portable::Signature& signature() const { return signature_; }

  Estimates estimate(double x, double y, double z) const {
    return {first_(x, y, z, ruleset_.layout),
            second_ != nullptr ? second_(x, y, z, ruleset_.layout) : portable::Estimate{}};
  }

  [[gnu::always_inline]] portable::Outcome settle(double x, double y, double z, Bits first,
                                                  Bits second, const Estimates& r) const {
    const int arguments = portable::argument_flags(ruleset_, signature_.arguments[0], x) |
                          portable::argument_flags(ruleset_, signature_.arguments[1], y) |
                          portable::argument_flags(ruleset_, signature_.arguments[2], z);
    return portable::settle(ruleset_, signature_, arguments, first, second, r[0], r[1]);
  }

  /// The audit's questions: does each estimate enclose the exact value, and is an outcome MPFR's?
  bool encloses(const Estimates& estimates, const Truth& exact) const;
  static bool agrees(int finding, double error, const Verdict& exact);

 private:
  const Rules& rules_;
  portable::Ruleset ruleset_;
  portable::Signature signature_{};
  decltype(portable::Estimator::wide) first_;
  decltype(portable::Estimator::wide) second_ = nullptr;
};

}  // namespace clprec
