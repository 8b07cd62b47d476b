// What `clprec eval` found.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

struct Evaluation {
  /// The arguments as used and the correctly rounded outputs, with one witness for each lane.
  CaseResult reference;
  /// Says which numbers were rounded to fit the type.
  std::vector<std::string> notes;
  /// One result a device. A result from the command line has a device named "given".
  Run run;
};

inline ExitStatus exit_status(const Evaluation& evaluation) { return exit_status(evaluation.run); }

/// Joins a field of every lane by commas: all lanes of the first output, then all of the second.
std::string join_lanes(const CaseResult& result, CallText Witness::* radix,
                       std::string CallText::* field);
/// Joins one argument of every lane by commas.
std::string join_argument(const CaseResult& result, CallText Witness::* radix,
                          std::size_t argument);
/// The first lane with the gravest finding. Null without lanes.
const Witness* notable_lane(const CaseResult& result);

}  // namespace clprec
