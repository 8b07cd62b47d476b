// --tolerance: the cheapest types that meet it, and the change that gives them.
#pragma once

#include "host/tools/precision/lines.hpp"

namespace clprec {

struct RecommendInputs {
  /// Other draws of the random inputs.
  std::vector<StepData> fresh;
  /// Where the user's code is to run.
  std::vector<const Target*> devices;
  /// Null, or a device for the reference that is not among those.
  const Target* reference;
  /// Why the reference may lack some of the error. Then no type is called enough.
  std::string broken_chain;
};

/// `findings` has the questions, and the outputs with both errors. Returns the types that it
/// recommends, if they are not the user's own. Throws WorkerLost.
std::optional<TypePlan> recommend(const Study& study, const RecommendInputs& inputs,
                                  const StudyProgress& progress, PrecisionFindings& findings);

}  // namespace clprec
