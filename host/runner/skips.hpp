// --skips. Every function here throws InputError.
#pragma once

#include "host/runner/run_plan.hpp"

namespace clprec {

/// A line of a skip list.
struct SkipRule {
  /// For the function, type, width and mode: globs, of which one must match.
  std::array<std::vector<std::string>, 4> fields;
  std::string reason;

  bool matches(const CaseKey& key) const;
};

/// docs/regressions.md has the format. Errors name the line.
std::vector<SkipRule> parse_skips(std::string_view text);

/// Moves the listed cases into jobs of the kind work::Skip.
void use_skips_file(const std::string& path, RunPlan& plan);

}  // namespace clprec
