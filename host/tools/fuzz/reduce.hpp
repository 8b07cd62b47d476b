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

/// Runs a program that gave a wrong result among others alone, on as few rows as will do. Empty if
/// it then gives none.
std::optional<Failing> isolate(TrialRunner& runner, const fuzz::Program& program, std::size_t row);

/// Ends early once `is_done` says so of the program so far.
Failing reduce(TrialRunner& runner, Failing failing,
               const std::function<bool(const Failing&)>& is_done);

}  // namespace clprec
