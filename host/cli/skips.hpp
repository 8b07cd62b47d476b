// --skips. Every function here throws InputError.
#pragma once

#include "host/cli/options.hpp"

namespace clprec {

/// A line of a skip list.
struct Skip {
  /// Globs for the function, type, width and mode. Each may be one of several.
  std::array<std::vector<std::string>, 4> fields;
  std::string reason;

  bool matches(const CaseKey& key) const;
};

/// docs/regressions.md has the format. Errors name the line.
std::vector<Skip> parse_skips(std::string_view text);

/// Gives the listed cases jobs of their own, with an obstacle.
void use_skips_file(const std::string& path, Options& options);

}  // namespace clprec
