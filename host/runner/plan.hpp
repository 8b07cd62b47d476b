// From the words of the command line to jobs. Every function here throws InputError.
#pragma once

#include "host/model/job.hpp"

namespace clprec {

/// Comma-separated lists. An empty vector selects everything, but of the modes only the default.
struct CaseSelection {
  std::vector<std::string> functions;
  std::vector<std::string> types;
  std::vector<std::string> widths;
  std::vector<std::string> modes;
};

struct EvalOptions {
  /// The call to make.
  Job job;
  /// With --result: its lanes, and the traits of the device that it came from.
  std::optional<std::vector<OutputBits>> given;
  Traits traits;
  /// Says which numbers were rounded to fit the type.
  std::vector<std::string> notes;
};

/// Each name once, in the catalogue's order.
std::vector<std::string> function_names();
std::vector<std::string> type_names();
std::vector<std::string> width_names();
std::vector<std::string> mode_names();

/// Mode by mode, in the catalogue's order. With `fold_narrowest`, mode `folded` gets one width.
std::vector<Job> plan_jobs(const CaseSelection& selection, bool fold_narrowest = true);

EvalOptions plan_evaluation(const std::string& function, const std::string& type,
                            const std::vector<std::string>& arguments,
                            const std::optional<std::string>& result);

}  // namespace clprec
