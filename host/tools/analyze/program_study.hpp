// The part of `clprec analyze` that sets the program against its reference in double.
#pragma once

#include "host/tools/analyze/analyze.hpp"

namespace clprec {

inline constexpr const char* unconfirmed_replay =
    "the replay differs from what the program read, and rounding was not shown to explain that";

/// Sets the analysis's precision and growth, and the origins of its NaNs. It may also confirm the
/// replay. `clear_outputs` are those that no cut of the chain reaches. Throws InputError.
void study_program(const AnalyzeConfig& config, const Recording& recording,
                   std::vector<const Target*> devices, std::set<std::string> clear_outputs,
                   const std::vector<Array>& references, Analysis& analysis);

}  // namespace clprec
