// --tolerance: whether the code as written meets it, in each output.
#pragma once

#include "host/precision/recommend.hpp"

namespace clprec {

/// A sentence that says why no type can be recommended. Empty if one may be.
std::string why_no_type(const Study& study, const RecommendInputs& inputs,
                        const PrecisionFindings& findings);

/// Whether `variant` passes all that a recommended type must: it meets the tolerance on each device
/// and on the fresh draws, with the errors of the reference and of rounded arguments added.
bool can_recommend(const WorkloadVariant& variant, const Study& study,
                   const RecommendInputs& inputs, const PrecisionFindings& findings);

/// Sets each output's `as_written`, and that of `findings` if one misses. `errors` are the largest
/// of the code as written, on any inputs.
void judge_outputs(const Study& study, const RecommendInputs& inputs, const OutputErrors& errors,
                   PrecisionFindings& findings);

/// If only some outputs meet the tolerance, the sentences that say so before the conclusion.
std::string outputs_that_meet_text(const PrecisionFindings& findings);

}  // namespace clprec
