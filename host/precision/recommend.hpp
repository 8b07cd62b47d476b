// --tolerance: the cheapest types that meet it, and the change that gives them.
#pragma once

#include "host/precision/lines.hpp"

namespace clprec {

struct RecommendInputs {
  /// Other draws of the random inputs.
  std::vector<StepData> fresh;
  /// Where the user's code is to run.
  std::vector<const Target*> devices;
  /// Null, or a device for the reference that is not among those.
  const Target* reference;
  /// Why the reference may lack some of the error, as a clause. Then no type is recommended.
  std::string blind_spot;
  /// The workload is a trace, which shows neither what its host computes nor what that rounds.
  bool has_host = false;
  /// The reference is to run even for code that is all in double, and without a question.
  bool needs_reference = false;
  /// The magnitudes of the float and half arguments that were rounded, if that is known.
  std::optional<std::set<double>> rounded_arguments{};
};

/// `findings` has the questions, and the outputs with both errors. Judges the code as written, and
/// returns the types that it recommends, if they are not the user's own. Throws WorkerLost.
std::optional<TypePlan> recommend(const Study& study, const RecommendInputs& inputs,
                                  const StudyProgress& progress, PrecisionFindings& findings);

}  // namespace clprec
