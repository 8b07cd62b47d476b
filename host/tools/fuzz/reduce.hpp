// Makes a failing program as small as it can be and still fail.
#pragma once

#include <functional>

#include "host/tools/fuzz/trial.hpp"

namespace clprec {

/// How a program goes wrong: "unwritten", "zero-sign", "nan" or "infinity" (a wrong or missing
/// one), "rounding" (next to a legal value) or "value"; without a mismatch, the kind of its
/// failure.
std::string_view symptom_of(const fuzz::Program& program, ProgramFailure kind,
                            const fuzz::Mismatch* mismatch);

/// A program that has failed in a kernel of its own. It has one row of inputs, or two if the first
/// work-item must differ from the others.
struct Failing {
  fuzz::Program program;
  Trial trial;

  ProgramFailure kind() const { return trial.failure.value(); }
  /// Null unless a result was wrong.
  const fuzz::Mismatch* mismatch() const;
  /// The output that was wrong, or else the first.
  std::size_t output() const { return mismatch() != nullptr ? mismatch()->output : 0; }
  std::string_view symptom() const { return symptom_of(program, kind(), mismatch()); }
};

/// Reruns by itself a program that gave a wrong result in a shared kernel, on as few rows of inputs
/// as show the fault. Empty if it gives no wrong result alone.
std::optional<Failing> isolate(TrialRunner& runner, const fuzz::Program& program, std::size_t row);

/// Simplifies the program for as long as it still fails, or until `is_done` returns true for it.
Failing reduce(TrialRunner& runner, Failing failing,
               const std::function<bool(const Failing&)>& is_done);

}  // namespace clprec
