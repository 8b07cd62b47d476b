// Makes a failing program as small as it can be and still fail.
#pragma once

#include <functional>

#include "host/tools/fuzz/trial.hpp"

namespace clprec {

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
};

/// Runs a program that gave a wrong result among others alone, on as few rows as will do. Empty if
/// it then gives none.
std::optional<Failing> isolate(TrialRunner& runner, const fuzz::Program& program, std::size_t row);

/// Ends early once `is_done` says so of the program so far.
Failing reduce(TrialRunner& runner, Failing failing,
               const std::function<bool(const Failing&)>& is_done);

}  // namespace clprec
