// Makes a failing program as small as it can be and still fail.
#pragma once

#include <functional>

#include "host/tools/fuzz/trial.hpp"

namespace clprec {

/// A program with one row of inputs, which has failed in a kernel of its own.
struct Failing {
  fuzz::Program program;
  Trial trial;

  ProgramFailure kind() const { return trial.failure.value(); }
  /// Null unless a result was wrong.
  const fuzz::Mismatch* mismatch() const;
  /// The output that was wrong, or else the first.
  std::size_t output() const { return mismatch() != nullptr ? mismatch()->output : 0; }
};

/// Ends early once `is_done` says so of the program so far.
Failing reduce(TrialRunner& runner, Failing failing,
               const std::function<bool(const Failing&)>& is_done);

}  // namespace clprec
