// The check that the rewritten programs are the user's: with every site in its own type, they must
// give the same bits.
#pragma once

#include "host/precision/model.hpp"

namespace clprec {

struct Proof {
  bool holds = false;
  /// The special conditions under which the bits agreed, or why they could not be compared.
  std::string remark{};
};

/// May set the model's `rewritten_options`. Throws WorkerLost.
Proof prove_faithful(PrecisionModel& model, const StepData& data, const Target& target);

}  // namespace clprec
