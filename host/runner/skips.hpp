// --skips. Every function here throws InputError.
#pragma once

#include "host/runner/run_plan.hpp"

namespace clprec {

/// A line of a skip list.
struct SkipRule : CasePattern {
  std::string reason;
};

/// docs/gate.md has the format. Errors name the line.
std::vector<SkipRule> parse_skips(std::string_view text);

/// Moves the listed cases into jobs of the kind work::Skip.
void use_skips_file(const std::string& path, RunPlan& plan);

}  // namespace clprec
