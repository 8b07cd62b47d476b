// From the words of the command line to jobs. Every function here throws InputError.
#pragma once

#include "host/cli/options.hpp"

namespace clprec {

/// Comma-separated lists. An empty vector selects everything, but of the modes only the default.
struct CaseSelection {
  std::vector<std::string> functions;
  std::vector<std::string> types;
  std::vector<std::string> widths;
  std::vector<std::string> modes;
};

std::vector<std::string> mode_names();

/// Mode by mode, in the catalogue's order. With `fold_narrowest`, mode `folded` gets one width.
std::vector<Job> plan_jobs(const CaseSelection& selection, bool fold_narrowest = true);

EvalOptions plan_evaluation(const std::string& function, const std::string& type,
                            const std::vector<std::string>& arguments,
                            const std::optional<std::string>& result);

}  // namespace clprec
