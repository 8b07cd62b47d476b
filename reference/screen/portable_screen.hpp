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

/// Whether kernels/screen must work in pairs of doubles.
inline bool needs_wide_estimates(const Rules& rules) {
  return !rules.format.narrow() || rules.function.outputs[0].screen.cancels ||
         !rules.function.expectation.name.empty();
}

portable::Signature signature_of(const Rules& rules);
portable::Ruleset ruleset_of(const Rules& rules);

/// The audit's questions: does each estimate enclose the exact value, and is an outcome MPFR's?
bool encloses(const Rules& rules, std::span<const portable::Estimate> estimates,
              const Truth& exact);
bool agrees(int finding, double error, const Verdict& exact);

/// Whether the curves of kernels/screen/curves.cl may judge results: those of a smooth function
/// from one float to one float, which PortableScreen applies to.
bool has_curves(const Rules& rules);

/// Whether no error that an outcome leaves possible has a higher rank.
inline bool cannot_be_worst(const portable::Outcome& outcome, double rank) {
  return outcome.error == infinity || portable::error_rank(outcome.error + outcome.slack) <= rank;
}

/// The estimates and the verdict of kernels/screen, under one set of rules.
class PortableScreen {
 public:
  /// It judges the operators and math functions, with rounding to nearest and with infinities.
  static bool applies_to(const Rules& rules);

  explicit PortableScreen(const Rules& rules);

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

 private:
  portable::Ruleset ruleset_;
  portable::Signature signature_;
  decltype(portable::Estimator::wide) first_;
  decltype(portable::Estimator::wide) second_ = nullptr;
};

}  // namespace clprec
